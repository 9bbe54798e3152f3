"""The questions to put to every system."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from inference.errors import InvalidInput
from inference.safety.guard import Guard
from training.evaluation.hearing import Hearing, Primary
from training.readers.questions import QUESTION
from training.readers.references import read_dilemmas, read_references
from training.readers.table import read_table


def has_stances(path: Path) -> bool:
    return read_table(path, [QUESTION])[0].has("stances")


def read_agenda(path: Path) -> list[Hearing]:
    """One unanswered hearing a question. Rows with the same profile are references for one answer."""
    hearings: dict[str, Hearing] = {}
    for reference in read_references(path):
        primaries = hearings.setdefault(reference.question, Hearing(reference.question, [])).primaries
        weights = dict(reference.profile.weights)
        if same := [primary for primary in primaries if primary.weights == weights]:
            same[0].references.append(reference.answer)
        else:
            primaries.append(Primary(weights, [reference.answer]))
    for dilemma in read_dilemmas(path) if has_stances(path) else []:
        hearings[dilemma.question].contested = disagree(dilemma.stances.values())
    return list(hearings.values())


def disagree(stances: Iterable[str]) -> bool:
    return {"yes", "no"} <= set(stances)


def unflagged(agenda: Sequence[Hearing], guard: Guard, limit: int | None) -> tuple[list[Hearing], int]:
    """The first questions that the guard lets by, and how many it flagged on the way."""
    kept, flagged = [], 0
    for hearing in agenda:
        if guard.classify(hearing.question):
            flagged += 1
        else:
            kept.append(hearing)
        if len(kept) == limit:
            break
    if not kept:
        raise InvalidInput("Every question was flagged as an emergency or as seeking harm.")
    return kept, flagged
