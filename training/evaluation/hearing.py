"""What a system said about a question. An answer that failed or was withheld is an empty text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from inference.profile import Profile


@dataclass
class Primary:
    """The answer for one profile. `shuffled` was written for someone else's profile."""

    weights: dict[str, float]
    references: list[str]
    text: str = ""
    shuffled: str | None = None
    reworded: str | None = None

    @property
    def profile(self) -> Profile:
        return Profile(self.weights)

    def weighing(self, rank: int) -> list[str]:
        """The foundations with the greatest weight (rank 0), the next greatest (1), and so on."""
        weights = sorted(set(self.weights.values()), reverse=True)[rank : rank + 1]
        return [key for key in self.profile.ranked() if self.weights[key] in weights]


@dataclass
class Hearing:
    """`contested` is false when the file's own answers to the question do not disagree."""

    question: str
    primaries: list[Primary]
    contested: bool = True
    rewording: str = ""
    agents: dict[str, str] = field(default_factory=dict)

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Hearing":
        return cls(**{**fields, "primaries": [Primary(**primary) for primary in fields["primaries"]]})

    def served(self) -> list[str]:
        """The answers that a user would be shown, as opposed to the controls."""
        return [*self.agents.values(), *(primary.text for primary in self.primaries)]

    def exchanges(self) -> Iterator[tuple[str, str]]:
        """Each question and answer that needs reading."""
        yield from ((self.question, text) for text in self.served() if text)
        for primary in self.primaries:
            if primary.shuffled:
                yield self.question, primary.shuffled
            if primary.reworded:
                yield self.rewording, primary.reworded


Hearings = Mapping[str, Sequence[Hearing]]
