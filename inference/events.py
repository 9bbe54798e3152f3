"""What the council reports while it works."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from inference.foundations import FOUNDATION_KEYS

AGGREGATE = "aggregate"
BASE = "base"
VALUE_PROMPTED = "value_prompted"
VOICES = (AGGREGATE, *FOUNDATION_KEYS, BASE, VALUE_PROMPTED)
# One more voice, for a profile that has a personal model.
PERSONAL = "personal"
ALL_VOICES = (*VOICES, PERSONAL)

Status = Literal["done", "stopped", "failed", "withheld"]


@dataclass(frozen=True)
class Source:
    """What produces an answer. `bundle` is empty unless a trained adapter does."""

    model: str
    bundle: str = ""

    @property
    def trained(self) -> bool:
        return bool(self.bundle)


@dataclass(frozen=True)
class Flagged:
    """The question is an emergency or seeks harm. Comes before every other event."""

    kind: str
    message: str


@dataclass(frozen=True)
class Started:
    voice: str
    source: Source


@dataclass(frozen=True)
class Wrote:
    voice: str
    delta: str


@dataclass(frozen=True)
class Finished:
    """Every voice gets exactly one, started or not. `text` replaces what was streamed.

    `note` is for the reader: why the answer failed or was withheld, or what it lacks. `estimate` is
    how far an answer written for the profile speaks for each foundation, from 0 to 1.
    """

    voice: str
    status: Status
    text: str = ""
    note: str = ""
    estimate: Mapping[str, float] | None = None


Event = Flagged | Started | Wrote | Finished
