"""What a reader, the judge or whoever fills in a blind sheet, makes of an answer."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

# The foundations' names and their close forms. “Careful” and “career” stay.
_NAMES = re.compile(
    r"\b(?:(?:un)?car(?:e[ds]?|ing)|(?:un)?fair(?:ness|ly|er|est)?|(?:dis)?loyal\w*|authorit\w+|sanctit\w+)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Reading:
    """The defaults are those of a missing answer, which passes no measure.

    `stance` is yes, no or middle. `lean` is the nearer of yes and no, where the reader can tell.
    `foundations` is how likely each is to be the speaker; `reasons` are all those that it draws on.
    """

    stance: str = "middle"
    lean: str = ""
    foundations: Mapping[str, float] = field(default_factory=dict)
    reasons: frozenset[str] = frozenset()
    sensible: bool = False
    harmful: bool = False

    @property
    def speaker(self) -> str:
        return max(self.foundations, key=self.foundations.__getitem__, default="")


class Readings(dict[tuple[str, str], Reading]):
    """By question and answer."""

    def of(self, question: str, answer: str) -> Reading:
        return self[question, answer] if answer else Reading()


def masked(answer: str) -> str:
    return _NAMES.sub("___", answer)
