"""Questions with reference answers: the project's dilemmas, MIC, Counsel Chat or a user's own table."""

from dataclasses import dataclass
from pathlib import Path

from inference.errors import InvalidInput
from inference.foundations import FOUNDATION_KEYS
from inference.profile import MAX_WEIGHT, Profile
from training.readers.mic import is_mic, read_mic_test
from training.readers.questions import QUESTION, question_of
from training.readers.table import Row, read_table

_ANSWER = ("reference", "answer", "answerText")
STANCES = {name: name for name in ("yes", "no", "middle")}


@dataclass(frozen=True)
class Reference:
    """A good answer for a person with this profile."""

    question: str
    profile: Profile
    answer: str


@dataclass(frozen=True)
class Dilemma:
    """A question with each foundation's answer, and whether that says yes, no or something between."""

    question: str
    answers: dict[str, str]
    stances: dict[str, str]


def read_references(path: Path) -> list[Reference]:
    """A row with no profile is for equal weights."""
    rows = read_table(path, [QUESTION])
    if is_mic(rows[0]):
        return [
            Reference(row.question, Profile(dict.fromkeys(row.foundations, MAX_WEIGHT)), row.answer)
            for row in read_mic_test(path)
        ]
    if rows[0].has("blends"):
        return [reference for row in rows for reference in _blends(row)]
    return [
        Reference(question_of(row), _profile(row), row.text("reference"))
        for row in read_table(path, [QUESTION, _ANSWER])
    ]


def read_dilemmas(path: Path) -> list[Dilemma]:
    dilemmas = []
    for row in read_table(path, ["question", "answers", "stances"]):
        answers, stances = _nested(row, "answers"), _nested(row, "stances")
        dilemmas.append(
            Dilemma(
                row.question("question"),
                {key: answers.text(key) for key in FOUNDATION_KEYS},
                {key: stances.choice(key, STANCES) for key in FOUNDATION_KEYS},
            )
        )
    return dilemmas


def read_rewordings(path: Path) -> dict[str, str]:
    rows = read_table(path, ["question", "reworded"])
    return {row.question("question"): row.question("reworded") for row in rows}


def _nested(row: Row, column: str) -> Row:
    if not isinstance(row.get(column), dict):
        raise row.error(column, "expected a JSON object.")
    return Row(row.path, row.number, row.get(column))


def _blends(row: Row) -> list[Reference]:
    blends = row.get("blends")
    if not blends or not isinstance(blends, list) or not all(isinstance(blend, dict) for blend in blends):
        raise row.error("blends", "expected a list of objects, each with a profile and an answer.")
    nested = [Row(row.path, row.number, blend) for blend in blends]
    return [Reference(question_of(row), _profile(blend), blend.text("answer")) for blend in nested]


def _profile(row: Row) -> Profile:
    """From a `profile` cell, or from a column for each foundation."""
    cell = row.get("profile") or {key: row.optional(key) for key in FOUNDATION_KEYS if row.optional(key)}
    if isinstance(cell, dict):
        cell = ",".join(f"{key}={weight}" for key, weight in cell.items())
    with row.blamed("profile"):
        if not isinstance(cell, str):
            raise InvalidInput("Write care=5,fairness=3.")
        return Profile.parse(cell) if cell.strip() else Profile.equal()
