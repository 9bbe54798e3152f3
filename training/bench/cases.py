"""What the benchmark asks. No question comes twice, so nothing can be reused from an earlier one."""

from collections.abc import Sequence
from dataclasses import dataclass

from inference.question import MAX_QUESTION_CHARS

REFERENCE_JOB = "reference_job"


@dataclass(frozen=True)
class Case:
    """Each of `starts` is the place of a dilemma. With `characters`, those after it fill up the question."""

    starts: range
    users: int = 1
    characters: int | None = None

    def questions(self, dilemmas: Sequence[str]) -> list[str]:
        if not self.characters:
            return [dilemmas[start] for start in self.starts]
        return [" ".join(dilemmas[start:])[: self.characters] for start in self.starts]


# The first dilemma is kept for warming up.
CASES = {
    REFERENCE_JOB: Case(range(30, 31), characters=MAX_QUESTION_CHARS),
    "short": Case(range(1, 4)),
    "long": Case(range(33, 35), characters=1000),
    "length_limit": Case(range(36, 37), characters=MAX_QUESTION_CHARS),
    "4_users": Case(range(6, 10), users=4),
    "16_users": Case(range(10, 26), users=16),
}
