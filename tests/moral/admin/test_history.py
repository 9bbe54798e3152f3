import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission
from django.core import serializers

from moral.models import AccessRecord, Consultation
from tests.scripted import REPLY
from tests.web import QUESTION, answer_next, ask

LIST = "/admin/moral/consultation/"


@pytest.fixture
def reader(make_user):
    user = make_user("reader", is_staff=True)
    user.user_permissions.add(Permission.objects.get(codename="read_history"))
    return user


def act(user, action, consultation, query="", **fields):
    return user.client.post(LIST + query, {"action": action, "_selected_action": consultation.pk, **fields})


def found(user, **query):
    return list(user.client.get(LIST, query).context["cl"].result_list)


def test_one_permission_lists_opens_and_exports_and_each_is_recorded(reader, queued, council):
    answer_next(council)
    assert QUESTION in reader.client.get(LIST).text
    assert reader.client.get(f"{LIST}{queued.pk}/change/").text.count(REPLY) == 8
    (exported,) = act(reader, "export_json", queued).json()["consultations"]
    assert (exported["user"], len(exported["answers"])) == ("owner", 8)
    records = AccessRecord.objects.order_by("pk").values_list("admin", "action", "consultations")
    assert list(records) == [
        ("reader", action, [str(queued.pk)]) for action in ("listed", "opened", "exported")
    ]


def test_every_other_permission_together_neither_reads_nor_exports(make_user, queued):
    staff = make_user("staff", is_staff=True)
    staff.user_permissions.set(Permission.objects.exclude(codename="read_history"))
    assert staff.client.get(LIST).status_code == 403
    assert act(staff, "export_json", queued).status_code == 403
    assert staff.client.get(f"/admin/auth/user/{staff.pk}/change/").status_code == 403


def test_reading_does_not_allow_changing_or_deleting(reader, queued):
    assert reader.client.post(f"{LIST}{queued.pk}/change/", {"question": "Edited"}).status_code == 403
    assert reader.client.post(f"{LIST}{queued.pk}/delete/", {"post": "yes"}).status_code == 403


def test_search_and_filters_narrow_the_list(reader, outsider, queued, council):
    answer_next(council)
    other = ask(outsider, "Should I move abroad?")
    assert found(reader, q="SUNDIAL neighbour") == found(reader, state__exact="done") == [queued]
    assert found(reader, q="outsider") == [other]
    assert found(reader, q="a " * 200) == []


def test_admin_logs_hold_neither_questions_nor_search_terms(superuser, queued):
    superuser.client.get(LIST, {"q": "marzipan"})
    act(superuser, "delete_selected", queued, "?q=marzipan", post="yes")
    assert not Consultation.objects.exists()
    logs = serializers.serialize("json", [LogEntry.objects.get(), *AccessRecord.objects.all()])
    assert "marzipan" not in logs


def test_not_even_a_superuser_can_delete_a_record_of_access(superuser, queued):
    superuser.client.get(LIST)
    address = f"/admin/moral/accessrecord/{AccessRecord.objects.get().pk}/delete/"
    assert superuser.client.post(address, {"post": "yes"}).status_code == 403
