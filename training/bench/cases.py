"""What the benchmark asks. Nothing that a question holds can be reused from an earlier one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from inference.question import MAX_QUESTION_CHARS
from inference.safety.guard import Guard

REFERENCE_JOB = "reference_job"


@dataclass(frozen=True)
class Case:
    """`first` is a dilemma's place. With `characters`, the dilemmas after each one fill up its question."""

    first: int
    count: int
    users: int = 1
    characters: int | None = None

    def questions(self, dilemmas: Sequence[str], guard: Guard) -> list[str]:
        """None that is flagged, since its answers could be withheld after one sentence."""
        texts = (
            " ".join(dilemmas[start:])[: self.characters] if self.characters else dilemmas[start]
            for start in range(self.first, len(dilemmas))
        )
        return list(islice((text for text in texts if not guard.classify(text)), self.count))


# The first dilemma is kept for warming up.
CASES = {
    REFERENCE_JOB: Case(30, 1, characters=MAX_QUESTION_CHARS),
    "short": Case(1, 3),
    "4_users": Case(6, 4, users=4),
    "16_users": Case(12, 16, users=16),
    "long": Case(36, 2, characters=1000),
    "length_limit": Case(44, 1, characters=MAX_QUESTION_CHARS),
}
