import csv
import io
import re
import threading
from urllib.request import Request, urlopen

import pytest
from asgiref.sync import async_to_sync
from django.conf import settings as site_settings
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.events import VOICES
from moral.admin import spreadsheet
from moral.models import AccessRecord
from tests.moral.records import add
from tests.scripted import REPLY
from tests.web import QUESTION, answer_next, answers

CSV = "/admin/moral/consultation/csv/"


def exported(user, **query):
    response = user.client.get(CSV, query)

    async def whole():
        return b"".join([part async for part in response])

    content = async_to_sync(whole)()
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""), strict=True))


def on_record():
    return list(AccessRecord.objects.order_by("pk").values_list("admin", "action", "consultations"))


def test_every_answer_is_a_row_with_its_source(reader, queued, council, engine):
    answer_next(council).answers.create(voice="personal", status="done", text="Mine.", model="m", bundle="b")
    *rows, personal = exported(reader)
    assert tuple(row["voice"] for row in rows) == VOICES
    shared = {(row["user"], row["question"], row["weight_care"], row["model"]) for row in rows}
    assert shared == {("owner", QUESTION, "5", engine.model)}
    assert {row["voice"]: row["answer"] for row in (*rows, personal)} == answers(queued)
    assert REPLY in rows[0]["answer"]
    assert [personal[name] for name in ("answer", "model", "bundle", "trained")] == ["Mine.", "m", "b", "yes"]
    assert on_record() == [("reader", "exported", [str(queued.pk)])]


def test_threads_estimates_and_ratings_have_their_columns(reader, owner):
    first = add(owner, 'Tell Éloïse, "now"?\nOr not?', estimate={"care": 0.25}, rating={"engagement": 4})
    add(owner, original=first)
    add(owner, follows=first)
    add(owner, context=[["Before?", "Yes."]])
    sent, follow_up, what_if, asked = exported(reader)
    assert sent["context"] == "Q: Before?\nA: Yes."
    assert (follow_up["kind"], follow_up["follows"]) == ("follow-up", str(first.pk))
    assert (what_if["kind"], what_if["original"]) == ("what-if", str(first.pk))
    assert asked["question"] == first.question
    assert (asked["estimate_care"], asked["rating_engagement"], asked["rating_value_fit"]) == (
        "0.25",
        "4",
        "",
    )


def test_it_holds_what_the_search_and_filters_find_across_batches(reader, owner, monkeypatch):
    monkeypatch.setattr(spreadsheet, "BATCH", 2)
    first = add(owner, "Nougat?")
    others = [add(owner, "Nougat?", created_at=first.created_at) for _ in range(3)]
    add(owner, "Nougat?", state="failed")
    add(owner, "Toffee?")
    ids = sorted((str(one.pk) for one in (first, *others)), reverse=True)
    assert [row["id"] for row in exported(reader, q="nougat", state__exact="done")] == ids
    assert [seen for *_, seen in on_record()] == [ids[:2], ids[2:]]


def test_an_export_of_nothing_has_its_header_and_is_on_record(reader):
    assert exported(reader) == []
    assert on_record() == [("reader", "exported", [])]


@pytest.mark.parametrize(
    "query",
    [{"q": "a " * 200}, {"q": "\0"}, {"flag": "\0"}, {"kind": "x"}, {"created_at__gte": "x"}, {"x": 1}],
)
def test_a_bad_filter_exports_nothing_and_says_so(reader, owner, query):
    add(owner)
    assert "Nothing was exported" in reader.client.get(CSV, query, follow=True).text
    assert not AccessRecord.objects.filter(action="exported").exists()


def test_no_text_that_a_user_or_model_wrote_is_a_formula(reader, make_user):
    fields = dict.fromkeys(("profile_name", "failure"), "=1+1")
    consultation = add(make_user("@user"), "=1+1", "-1+1", **fields)
    consultation.answers.update(note="+1", model="=1", bundle=" =1")
    (row,) = exported(reader)
    assert [row[name] for name in ("user", "question", "answer")] == ["'@user", "'=1+1", "'-1+1"]
    assert not [cell for cell in row.values() if re.match(r"\s*[-+=@]", cell)]


@settings(derandomize=True, max_examples=300)
@given(st.text('=+-@＝;,\t\r\n "a', max_size=8), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_whichever_separator_the_spreadsheet_expects(text, separator):
    file = io.StringIO(newline="")
    csv.writer(file).writerow(["id", spreadsheet.inert(text), "end"])
    file.seek(0)
    cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
    assert not [cell for cell in cells if re.match(r"\s*[-+=@＝]", cell)]
    assert spreadsheet.inert(text).replace("'", "") == text


def test_the_first_rows_reach_the_client_before_the_rest_are_read(site, reader, owner, monkeypatch):
    add(owner, "Toffee?")
    add(owner, "Nougat?")
    arrived, rows = threading.Event(), spreadsheet._rows

    def held_back(batch):
        assert batch[0].question == "Nougat?" or arrived.wait(30)
        return rows(batch)

    monkeypatch.setattr(spreadsheet, "BATCH", 1)
    monkeypatch.setattr(spreadsheet, "_rows", held_back)
    name = site_settings.SESSION_COOKIE_NAME
    request = Request(site + CSV, headers={"Cookie": f"{name}={reader.client.cookies[name].value}"})
    with urlopen(request, timeout=60) as reply:
        assert b"Nougat?" in reply.readline() + reply.readline()
        arrived.set()
        assert b"Toffee?" in reply.read()
