"""Moral Stories (Emelin et al. 2021): `moral_stories_full.jsonl`, or a split with both actions a line."""

from dataclasses import dataclass
from pathlib import Path

from training.readers.table import read_table

_COLUMNS = ("norm", "moral_action", "immoral_action")


@dataclass(frozen=True)
class Story:
    norm: str
    moral_action: str
    immoral_action: str


def read_moral_stories(path: Path) -> list[Story]:
    return [Story(*map(row.text, _COLUMNS)) for row in read_table(path, _COLUMNS)]
