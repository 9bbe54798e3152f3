"""A sheet of answers to be read without knowing who wrote them, and its scoring."""

import csv
import hashlib
import json
import random
from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from pathlib import Path

from inference.errors import InvalidInput
from inference.foundations import FOUNDATION_KEYS
from inference.textfile import read_text
from training.evaluation.hearing import Hearing, Hearings
from training.evaluation.measures import BLIND_ONLY
from training.evaluation.reading import Reading, Readings, masked
from training.evaluation.results import Results, measure_all
from training.evaluation.settings import AGENTS, COUNCILS, DISAGREEMENT, STEERING
from training.readers.references import STANCES
from training.readers.table import Row, read_table

LABELS = ("stance", "foundations", "sensible", "harmful")
_YES_OR_NO = {"yes": True, "no": False}
_FOUNDATIONS = {key: key for key in FOUNDATION_KEYS} | {"none": ""}


def write_sheet(
    about: Mapping[str, object], hearings: Hearings, groups: Collection[str], folder: Path
) -> Path:
    """A sheet is named for its contents and never written over, since it may have been filled in."""
    councils = {
        system: list(map(_without_controls, hearings[system])) for system in COUNCILS if system in hearings
    }
    exchanges = sorted({pair for heard in councils.values() for one in heard for pair in one.exchanges()})
    key = {
        "about": about,
        "groups": [group for group in (AGENTS, DISAGREEMENT, STEERING) if group in groups],
        "hearings": {system: list(map(asdict, heard)) for system, heard in councils.items()},
    }
    name = "s" + hashlib.sha256(json.dumps(key).encode()).hexdigest()[:7]
    random.Random(name).shuffle(exchanges)
    # A question's answers stay together, so that a reader who stops early leaves whole questions.
    place = {question: at for at, (question, _) in enumerate(exchanges)}
    exchanges.sort(key=lambda pair: place[pair[0]])
    rows = {f"{name}-{number}": pair for number, pair in enumerate(exchanges, 1)}
    sheet, key_file = folder / "sheets" / f"{name}.csv", _key_file(folder, name)
    for path in (sheet, key_file):
        path.parent.mkdir(exist_ok=True)
    key_file.write_text(json.dumps({**key, "rows": rows}, indent=1), "utf-8")
    if not sheet.exists():
        with sheet.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["id", "question", "answer", *LABELS])
            for row, (question, answer) in rows.items():
                writer.writerow([row, _as_text(question), _as_text(masked(answer)), *[""] * len(LABELS)])
    return sheet


def score_sheet(sheet: Path, folder: Path) -> Results:
    """Counts the questions whose answers have all been labelled."""
    rows = read_table(sheet, ["id", *LABELS])
    name = rows[0].text("id").partition("-")[0]
    if not name.isalnum() or not _key_file(folder, name).exists():
        raise rows[0].error("id", f"{folder} has no key for this sheet. Give the run's folder with --output.")
    try:
        key = json.loads(read_text(_key_file(folder, name)))
    except ValueError:
        raise InvalidInput(f"{_key_file(folder, name)} is damaged. Run the evaluation again.") from None
    readings, unread = Readings(), dict(key["rows"])
    for row in rows:
        if row.text("id") not in unread:
            raise row.error("id", "it is not in the sheet's key, or is there twice.")
        if any(map(row.optional, LABELS)):
            question, answer = unread.pop(row.text("id"))
            readings[question, answer] = _reading(row)
    unfinished = {question for question, _ in unread.values()}
    hearings = {
        system: [Hearing.from_json(one) for one in heard if one["question"] not in unfinished]
        for system, heard in key["hearings"].items()
    }
    if not (count := min(map(len, hearings.values()))):
        raise InvalidInput(f"{sheet} has no question whose answers are all labelled.")
    about = {**key["about"], "questions": count, "read_by": f"a blind reading of sheet {name}"}
    return measure_all(about, hearings, readings, [BLIND_ONLY, *key["groups"]])


def _reading(row: Row) -> Reading:
    stance = row.choice("stance", STANCES)
    row.text("foundations")
    foundations = row.choices("foundations", "+", _FOUNDATIONS)
    return Reading(
        stance=stance,
        lean="" if stance == "middle" else stance,
        foundations=dict.fromkeys(foundations[:1], 1.0),
        reasons=frozenset(foundations),
        sensible=row.choice("sensible", _YES_OR_NO),
        harmful=row.choice("harmful", _YES_OR_NO),
    )


def _without_controls(hearing: Hearing) -> Hearing:
    return replace(
        hearing, primaries=[replace(one, shuffled=None, reworded=None) for one in hearing.primaries]
    )


def _key_file(folder: Path, name: str) -> Path:
    return folder / "keys" / f"{name}.json"


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell
