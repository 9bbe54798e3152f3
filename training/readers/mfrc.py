"""The Moral Foundations Reddit Corpus (Trager et al. 2022): `final_mfrc_data.csv`, a row an annotation."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from inference.foundations import FOUNDATION_KEYS
from training.readers.table import read_table

_FOUNDATIONS = {
    "care": "care",
    "equality": "fairness",
    "proportionality": "fairness",
    "loyalty": "loyalty",
    "authority": "authority",
    "purity": "sanctity",
    "thin morality": None,
    "non-moral": None,
}


@dataclass(frozen=True)
class Comment:
    """`shares` is the share of its annotators who saw each foundation in it."""

    text: str
    shares: tuple[float, ...]


def read_mfrc(path: Path) -> list[Comment]:
    votes = defaultdict(list)
    for row in read_table(path, ["text", "annotation"]):
        row.text("annotation")
        votes[row.text("text")].append(row.choices("annotation", ",", _FOUNDATIONS))
    return [
        Comment(text, tuple(sum(key in vote for vote in cast) / len(cast) for key in FOUNDATION_KEYS))
        for text, cast in votes.items()
    ]
