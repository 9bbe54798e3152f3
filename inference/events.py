"""What the council reports while it works."""

from dataclasses import dataclass
from typing import Literal

from inference.foundations import FOUNDATION_KEYS

AGGREGATE = "aggregate"
BASE = "base"
VALUE_PROMPTED = "value_prompted"
VOICES = (AGGREGATE, *FOUNDATION_KEYS, BASE, VALUE_PROMPTED)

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

    `note` is for the reader: why the answer failed or was withheld, or what it lacks.
    """

    voice: str
    status: Status
    text: str = ""
    note: str = ""


Event = Flagged | Started | Wrote | Finished
