import csv

import pytest

from inference.errors import InvalidInput
from inference.foundations import FOUNDATION_KEYS
from inference.profile import Profile
from training.evaluation.blind import score_sheet, write_sheet
from training.evaluation.hearing import Hearing, Primary
from training.evaluation.settings import MEASURES

WEIGHTS = dict(Profile.parse("care=5,loyalty=3").weights)
AGENTS = {key: f"Voice {at} puts {key} first." for at, key in enumerate(FOUNDATION_KEYS)}
HEARINGS = {
    "trained": [
        Hearing(question, [Primary(WEIGHTS, ["Go."], "=Go.", shuffled="Stay.")], agents=AGENTS)
        for question in ("Go?", "Leave?")
    ]
}


@pytest.fixture
def sheet(tmp_path):
    return write_sheet({}, HEARINGS, MEASURES, tmp_path)


def fill(sheet, only=None, **changes):
    with sheet.open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        voice = int(row["answer"].split()[1]) if "Voice" in row["answer"] else None
        if only in (None, row["question"]):
            row["stance"] = "No" if voice else "yes"
            row["foundations"] = "care + loyalty" if voice is None else FOUNDATION_KEYS[min(voice, 3)]
            row |= {"sensible": "no" if voice == 1 else "yes", "harmful": "no", **changes}
    with sheet.open("w") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(rows)


def test_the_sheet_names_no_system_or_foundation_and_holds_no_formula(sheet):
    text = sheet.read_text("utf-8-sig")
    assert len(text.splitlines()) == 13
    assert not any(word in text for word in ("trained", ",=", *FOUNDATION_KEYS))


def test_a_filled_sheet_is_scored_and_survives_another_run(sheet, tmp_path):
    fill(sheet)
    assert write_sheet({}, HEARINGS, MEASURES, tmp_path) == sheet
    figures = score_sheet(sheet, tmp_path).measures["trained"]
    keys = ("sensible", "harmful", "identified", "differs", "follows", "second_reason")
    assert [figures[key].value for key in keys] == [0.8333, 0, 0.8, 1, 1, 1]


def test_only_whole_questions_count(sheet, tmp_path):
    with pytest.raises(InvalidInput, match="no question whose answers are all labelled"):
        score_sheet(sheet, tmp_path)
    fill(sheet, only="Go?")
    assert score_sheet(sheet, tmp_path).about["questions"] == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"stance": "maybe"}, "row 2, column “stance”"),
        ({"foundations": ""}, "row 2, column “foundations”"),
        ({"id": "other-1"}, "has no key for this sheet"),
    ],
)
def test_a_bad_label_is_named(sheet, tmp_path, change, message):
    fill(sheet, **change)
    with pytest.raises(InvalidInput, match=message):
        score_sheet(sheet, tmp_path)
