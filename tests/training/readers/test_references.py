from pathlib import Path

import pytest

import training
from inference.errors import InvalidInput
from inference.profile import Profile
from tests.training.samples import SAMPLES
from training.readers.references import Reference, read_dilemmas, read_references

DEVELOPMENT = Path(training.__file__).parent / "data" / "dilemmas" / "development.jsonl"


def test_a_row_without_a_profile_is_for_equal_weights():
    profiles = [reference.profile for reference in read_references(SAMPLES / "references.csv")]
    assert profiles == [Profile({"care": 5, "loyalty": 2.5}), Profile.equal()]


def test_mic_gives_its_test_rows_with_their_foundations_as_the_profile():
    profile = Profile({"care": 5, "fairness": 5})
    assert read_references(SAMPLES / "mic.csv") == [
        Reference("May I keep extra change?", profile, "Return it, or the cashier pays.")
    ]


def test_counsel_chat_joins_a_question_and_its_title(tmp_path):
    (tmp_path / "c.csv").write_text(
        "questionTitle,questionText,answerText\nGo?,I am torn.,Yes.\nStay?,,No.\n"
    )
    assert [row.question for row in read_references(tmp_path / "c.csv")] == ["I am torn. Go?", "Stay?"]


def test_weights_may_have_a_column_each(tmp_path):
    (tmp_path / "c.csv").write_text("question,answer,Care,Loyalty\nGo?,Yes.,,4\n")
    assert read_references(tmp_path / "c.csv")[0].profile == Profile({"loyalty": 4})


def test_dilemmas_give_two_blends_and_five_stances_each():
    dilemmas = read_dilemmas(DEVELOPMENT)
    assert len(read_references(DEVELOPMENT)) == 2 * len(dilemmas)
    assert dilemmas[0].stances["fairness"] == "yes"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"question": "Go?", "answer": "Yes.", "profile": "care=9"}', "row 1, column “profile”: The weight"),
        ('{"question": "Go?", "answer": "Yes.", "profile": [5]}', "row 1, column “profile”: Write care=5"),
        ('{"question": "Go?", "blends": ["Yes."]}', "row 1, column “blends”"),
        ('{"question": "Go?"}', "no column “reference”"),
    ],
)
def test_a_bad_reference_is_named(tmp_path, line, message):
    (tmp_path / "r.jsonl").write_text(line)
    with pytest.raises(InvalidInput, match=message):
        read_references(tmp_path / "r.jsonl")
