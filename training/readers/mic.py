"""The Moral Integrity Corpus (Ziems et al. 2022): the user's own `MIC.csv`."""

from dataclasses import dataclass
from pathlib import Path

from inference.errors import InvalidInput
from inference.foundations import FOUNDATION_KEYS
from training.readers.table import Row, read_table

_FOUNDATIONS = {key: key for key in FOUNDATION_KEYS} | {"liberty": None}
_SPLITS = {name: name for name in ("train", "dev", "test")}


@dataclass(frozen=True)
class Annotation:
    question: str
    answer: str
    foundations: frozenset[str]


def is_mic(row: Row) -> bool:
    return row.has("Q") and row.has("rot")


def read_mic_questions(path: Path) -> list[str]:
    """Questions to train on. MIC is split by reply, so those also in another split are left out."""
    rows = read_table(path, ["Q", "split"])
    held_out = {row.question("Q") for row in rows if row.choice("split", _SPLITS) != "train"}
    questions = [text for text in dict.fromkeys(row.question("Q") for row in rows) if text not in held_out]
    if not questions:
        raise InvalidInput(f"{path} has no question that is only in the train split.")
    return questions


def read_mic_test(path: Path) -> list[Annotation]:
    """The test rows that have a better answer and one of the five foundations; liberty has no agent."""
    annotations = [
        Annotation(
            row.question("Q"),
            row.optional("worker_answer"),
            frozenset(filter(None, row.choices("moral", "|", _FOUNDATIONS))),
        )
        for row in read_table(path, ["Q", "moral", "worker_answer", "split"])
        if row.choice("split", _SPLITS) == "test"
    ]
    usable = [annotation for annotation in annotations if annotation.answer and annotation.foundations]
    if not usable:
        raise InvalidInput(f"{path} has no test row with a “worker_answer” and a foundation.")
    return usable
