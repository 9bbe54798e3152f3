import pytest

from inference.profile import Profile
from moral.views.history import PAGE_SIZE


def add(user, question, primary=""):
    consultation = user.consultations.create(question=question, weights=Profile.equal().weights, state="done")
    consultation.answers.create(voice="aggregate", status="done", text=primary)
    return consultation


def listed(user, **query):
    return [one.question for one in user.client.get("/history/", query).context["page"]]


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("LEND brother", ["Lend my brother 100%?"]),
        ("%", ["Lend my brother 100%?"]),
        ("éloïse (", ["Tell Éloïse (now)?"]),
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


def test_pages_run_from_newest_to_oldest_and_keep_the_search(owner, django_assert_max_num_queries):
    questions = [f"Question {number}" for number in range(PAGE_SIZE + 2)]
    for question in questions:
        add(owner, question)
    assert listed(owner, page="nonsense") + listed(owner, page=99) == questions[::-1]
    with django_assert_max_num_queries(5):
        assert "?q=question&amp;page=2" in owner.client.get("/history/?q=question").text


def test_deleting_asks_first(owner):
    address = add(owner, "Keep?").get_absolute_url() + "delete/"
    assert "Delete this consultation?" in owner.client.get(address).text
    assert listed(owner) == ["Keep?"]
    owner.client.post(address)
    assert listed(owner) == []
