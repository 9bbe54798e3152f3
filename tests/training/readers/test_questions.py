import pytest

from inference.errors import InvalidInput
from inference.question import MAX_QUESTION_CHARS
from tests.training.samples import SAMPLES
from training.readers.questions import read_questions


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.txt", "Stay, or go?\n\n  Tell him?\nStay, or go?\n"),
        ("q.CSV", 'Question\n"Stay, or go?"\nTell him?\n'),
        ("q.csv", "question\nStay, or go?\nTell him?\n"),
        ("q.jsonl", '{"question": "Stay, or go?"}\n{"question": "Tell him?"}\n'),
        ("daily.csv", ',idx,dilemma_situation\n0,5,"Stay, or go?"\n1,5,"Stay, or go?"\n2,6,Tell him?\n'),
    ],
)
def test_each_format_gives_the_questions_once(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert read_questions(tmp_path / name) == ["Stay, or go?", "Tell him?"]


def test_mic_questions_that_are_also_in_its_test_split_are_not_for_training():
    assert read_questions(SAMPLES / "mic.csv") == ["Should I skip my aunt's party?"]


def test_a_question_past_the_limit_is_refused_with_its_row(tmp_path):
    (tmp_path / "q.txt").write_text("Stay?\n" + "a" * (MAX_QUESTION_CHARS + 1))
    with pytest.raises(InvalidInput, match=r"row 2, .*the limit is"):
        read_questions(tmp_path / "q.txt")
