import pytest

from moral.models import ApiKey
from tests.moral.api.client import connect


@pytest.fixture
def secret(transactional_db, owner):
    return ApiKey(user=owner, name="Chat").issue()


@pytest.fixture
def api(site, secret):
    with connect(site, secret) as client:
        yield client
