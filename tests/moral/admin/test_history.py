from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission
from django.core import serializers

from moral import paging
from moral.models import AccessRecord, Consultation, PersonalModel
from tests.moral.records import add
from tests.scripted import REPLY
from tests.web import QUESTION, answer_next, ask

LIST = "/admin/moral/consultation/"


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
    assert [staff.client.get(LIST + page).status_code for page in ("csv/", "dashboard/")] == [403, 403]
    assert "Dashboard" not in staff.client.get("/admin/").text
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


def test_access_records_are_found_by_a_consultations_id(superuser, owner):
    seen, unseen = add(owner), add(owner)
    superuser.client.get(f"{LIST}{seen.pk}/change/")
    for words, count in ((seen.pk, 1), (seen.pk.hex.upper(), 1), (str(seen.pk)[:8], 1), (unseen.pk, 0)):
        assert (
            superuser.client.get("/admin/moral/accessrecord/", {"q": words}).context["cl"].result_count
            == count
        )


def test_each_kind_is_named_filtered_and_linked_without_showing_its_neighbours_text(reader, owner):
    first = add(owner, "Liquorice?")
    follow_up, what_if = add(owner, follows=first), add(owner, original=first)
    sent = add(owner, context=[["<b>Nougat?</b>", "Toffee."]])
    kinds = [found(reader, kind=kind) for kind in ("question", "follow-up", "what-if")]
    assert kinds == [[first], [sent, follow_up], [what_if]]
    pages = {
        one: reader.client.get(f"{LIST}{one.pk}/change/").text for one in (first, follow_up, what_if, sent)
    }
    for later in (follow_up, what_if):
        assert f"{later.pk}/change/" in pages[first]
        assert f"{first.pk}/change/" in pages[later]
        assert "Liquorice" not in pages[later]
    assert "&lt;b&gt;Nougat?" in pages[sent]
    assert "Toffee." in pages[sent]


def test_what_ifs_inside_a_json_export_are_on_record_too(reader, owner):
    what_if = add(owner, original=(first := add(owner)))
    (exported,) = act(reader, "export_json", first).json()["consultations"]
    assert [one["id"] for one in exported["what_ifs"]] == [str(what_if.pk)]
    assert AccessRecord.objects.get().consultations == [str(first.pk), str(what_if.pk)]


def test_a_personal_answer_is_shown_with_its_rating_but_not_its_adapter(superuser, owner):
    personal = PersonalModel.objects.create(profile=owner.profiles.create(name="Mine", weights={}))
    consultation = add(owner, personal=personal, rating={"engagement": 4})
    consultation.answers.create(voice="personal", status="done", text="Only mine would say so.")
    page = superuser.client.get(f"{LIST}{consultation.pk}/change/").text
    assert "Only mine would say so." in page
    assert "engagement 4" in page
    assert personal.key not in page
    assert superuser.client.get(LIST, {"personal__archive__startswith": "p"}).status_code == 400
    for table in ("apikey", "personalmodel", "moralprofile"):
        assert superuser.client.get(f"/admin/moral/{table}/").status_code == 404


def test_flags_and_base_models_filter_the_list(reader, owner):
    plain, flagged = add(owner), add(owner, flag="medical", base_model="since/withdrawn")
    assert found(reader, flag="medical") == found(reader, base_model="since/withdrawn") == [flagged]
    assert found(reader, flag="") == [plain]
    assert "No consultation matches" in reader.client.get(LIST, {"flag": "abuse"}).text


def test_the_list_pages_by_cursor_and_a_new_filter_starts_from_the_top(reader, owner):
    rows = [add(owner) for _ in range(52)][::-1]
    older = reader.client.get(LIST).context["cl"].page.older
    second = reader.client.get(LIST, {"p": older, "state__exact": "done"})
    assert second.context["cl"].result_list == rows[50:]
    assert "52 consultations" in second.text
    assert f'href="{LIST}csv/?state__exact=done"' in second.text
    assert 'href="?kind=what-if&amp;state__exact=done"' in second.text


def test_past_the_count_limit_an_action_cannot_take_everything(superuser, owner, monkeypatch):
    rows = [add(owner) for _ in range(53)]
    assert "Select all 53" in superuser.client.get(LIST).text
    monkeypatch.setattr(paging, "COUNT_LIMIT", 51)
    page = superuser.client.get(LIST).text
    assert "More than 51 consultations" in page
    assert "across all pages" not in page
    act(superuser, "delete_selected", rows[0], select_across="1", post="yes")
    assert Consultation.objects.count() == 53
