import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.draft import Draft, write_all
from inference.engine import Output, Prompt, Request
from inference.sentences import split_sentences
from tests.scripted import REPLY, ScriptedEngine


def write(pieces, end, max_sentences=3, opening=""):
    draft, settled = Draft(Request(Prompt((), opening), 99), max_sentences), []
    for output in [*(Output(draft.request, piece) for piece in pieces), Output(draft.request, "", end)]:
        if not draft.over:
            settled += draft.add(output)
    return draft, settled


@pytest.mark.parametrize(
    ("text", "end", "expected"),
    [
        ("Go now. Then tell her that", "length", "Go now."),
        ("One. Two! Three? Four.", "stop", "One. Two! Three?"),
        ("Ask Dr. Lee for $3.50 back. Then", "length", "Ask Dr. Lee for $3.50 back."),
        ('Say "no." Then leave', "length", 'Say "no."'),
        ('Be kind. Say, "I care. I cannot come. Sorry."', "stop", 'Be kind. Say, "I care. I cannot come."'),
        ("Say “I care. But I", "length", "Say “I care.”"),
        ("Say: 'I can't come. But I", "length", "Say: 'I can't come.'"),
        ("Say 'No' to your parents' plan. Then", "length", "Say 'No' to your parents' plan."),
        ("""Keep the 6" nail from the '90s. Then""", "length", """Keep the 6" nail from the '90s."""),
        ("Do this:\n1. Call her.\n2.", "length", "Do this:\n1. Call her."),
        ("Wait until she is 18. Then tell her.", "stop", "Wait until she is 18. Then tell her."),
        ("Tell her the truth", "stop", "Tell her the truth."),
        ("Be kind. Tell her the truth", "stop", "Be kind. Tell her the truth."),
        ("告诉她。然后", "length", "告诉她。"),
    ],
)
def test_an_answer_ends_at_the_end_of_a_sentence(text, end, expected):
    assert write(text, end)[0].text == expected


def test_an_answer_with_no_whole_sentence_fails():
    draft, _ = write("and so on and so on", "length")
    assert (draft.text, draft.error) == ("", "The model did not finish a sentence.")


def test_an_opening_alone_is_no_answer():
    assert write([], "stop", opening="It is only fair that")[0].error


@settings(derandomize=True, max_examples=300)
@given(
    st.lists(st.sampled_from([" Go", " on", ".", "!", '"', " 3", "5", " Dr", "\n", " ", "。", "好"])),
    st.sampled_from(["stop", "length"]),
    st.integers(1, 3),
)
def test_all_that_is_kept_was_settled_and_so_screened(pieces, end, limit):
    draft, settled = write(pieces, end, limit)
    assert "".join("".join(settled).split()).replace('"', "") == "".join(draft.text.split()).replace('"', "")
    assert len(split_sentences(draft.text)) <= limit


def test_write_all_finishes_more_drafts_than_it_keeps_in_flight():
    drafts = [Draft(Request(Prompt(()), 99), 2) for _ in range(70)]
    assert [draft.text for draft in write_all(ScriptedEngine(), drafts)] == [REPLY] * 70
