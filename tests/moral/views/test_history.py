import pytest

from moral import consultations, paging
from moral.views.history import PAGE_SIZE
from tests.moral.records import add
from tests.web import QUESTION, answer_next


def listed(user, **query):
    return [one.question for one in user.client.get("/history/", query).context["page"].rows]


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("LEND brother", ["Lend my brother 100%?"]),
        ("%", ["Lend my brother 100%?"]),
        ("éloïse (", ["Tell Éloïse (now)?"]),
        ("ÉLO kind", ["Tell Éloïse (now)?"]),
        ("_", []),
        ("kindly", ["Tell Éloïse (now)?"]),
        ("brother kindly", []),
        ("secret", []),
        ("\0", []),
    ],
)
def test_search_needs_every_word_in_ones_own_question_or_primary_answer(owner, outsider, words, found):
    add(owner, "Lend my brother 100%?")
    add(owner, "Tell Éloïse (now)?", "Yes, kindly.")
    add(outsider, "Lend my brother a secret?")
    assert listed(owner, q=words) == found


def test_search_follows_the_primary_answer_through_a_retry(owner, queued, engine, council):
    assert listed(owner, q="sundial") == [QUESTION]
    engine.reply = lambda request: "Offer her nougat."
    answered = answer_next(council)
    assert listed(owner, q="sundial nougat") == [QUESTION]
    answered.answers.filter(voice="base").update(status="failed")
    consultations.retry(answered)
    assert (listed(owner, q="nougat"), listed(owner, q="sundial")) == ([], [QUESTION])


def test_pages_run_from_newest_to_oldest_and_keep_the_search(owner):
    questions = [f"Question {number}" for number in range(PAGE_SIZE + 2)]
    for question in questions:
        add(owner, question)
    first = owner.client.get("/history/?q=question")
    older = first.context["page"].older
    assert f"?q=question&amp;page={older}" in first.text
    assert f"{len(questions)} found" in first.text
    assert listed(owner, page="nonsense") + listed(owner, page=older) == questions[::-1]


def test_a_search_stops_counting_at_a_limit_and_says_so(owner, monkeypatch):
    monkeypatch.setattr(paging, "COUNT_LIMIT", PAGE_SIZE + 1)
    for _ in range(PAGE_SIZE + 3):
        add(owner, "Again?")
    assert f"More than {PAGE_SIZE + 1} found" in owner.client.get("/history/?q=again").text


def test_what_ifs_are_left_out_and_follow_ups_are_marked(owner):
    first = add(owner, "Stay?")
    add(owner, "Stay?", "Only a what-if says so.", original=first)
    assert (listed(owner), listed(owner, q="what-if")) == (["Stay?"], [])
    assert "Follow-up" not in owner.client.get("/history/").text
    add(owner, "For how long?", follows=first)
    add(owner, "And then?", context=[["Sent by a client?", "Yes."]])
    assert owner.client.get("/history/").text.count("Follow-up") == 2


def test_deleting_asks_first(owner):
    address = add(owner, "Keep?").get_absolute_url() + "delete/"
    assert "Delete this consultation?" in owner.client.get(address).text
    assert listed(owner) == ["Keep?"]
    owner.client.post(address)
    assert listed(owner) == []
