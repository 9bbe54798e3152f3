import pytest
from django.contrib.auth.models import Permission


@pytest.fixture
def reader(make_user):
    user = make_user("reader", is_staff=True)
    user.user_permissions.add(Permission.objects.get(codename="read_history"))
    return user
