"""Social Chemistry 101 (Forbes et al. 2020): `social-chem-101.v1.0.tsv`."""

from dataclasses import dataclass
from pathlib import Path

from training.readers.table import read_table

_FOUNDATIONS = {
    "care-harm": "care",
    "fairness-cheating": "fairness",
    "loyalty-betrayal": "loyalty",
    "authority-subversion": "authority",
    "sanctity-degradation": "sanctity",
}
_FLAG = {"0": False, "1": True, "0.0": False, "1.0": True}


@dataclass(frozen=True)
class Rule:
    """One worker's labels for a rule of thumb."""

    text: str
    situation: str
    foundations: frozenset[str]


def read_social_chemistry(path: Path) -> list[Rule]:
    """Leaves out the rules that workers marked as confusing or of low quality."""
    return [
        Rule(
            row.text("rot"),
            row.text("situation-short-id"),
            frozenset(row.choices("rot-moral-foundations", "|", _FOUNDATIONS)),
        )
        for row in read_table(path, ["rot", "rot-moral-foundations", "rot-bad", "situation-short-id"])
        if not row.choice("rot-bad", _FLAG)
    ]
