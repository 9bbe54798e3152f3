"""Times real consultations through the council."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from statistics import median

from inference.council import Council
from inference.events import AGGREGATE, Finished, Wrote
from inference.profile import Profile

PROFILE = Profile({"care": 5, "fairness": 3, "loyalty": 1})


@dataclass(frozen=True)
class Timing:
    """Seconds from asking."""

    first_word: float
    primary_answer: float
    total: float


def time_consultations(council: Council, questions: Sequence[str], users: int) -> Timing:
    """The median over the questions, asked `users` at a time."""
    with ThreadPoolExecutor(users) as pool:
        timings = list(pool.map(lambda question: _time(council, question), questions))
    columns = zip(*((one.first_word, one.primary_answer, one.total) for one in timings), strict=True)
    return Timing(*(round(median(column), 2) for column in columns))


def joined(questions: Sequence[str], characters: int) -> str:
    """A question of that length. Only its size matters."""
    return " ".join(questions)[-characters:]


def _time(council: Council, question: str) -> Timing:
    start, seen = time.perf_counter(), dict[str, float]()
    for event in council.consult(question, PROFILE, seed=0):
        if isinstance(event, Wrote | Finished):
            seen.setdefault("word", time.perf_counter() - start)
        if isinstance(event, Finished) and event.voice == AGGREGATE:
            seen["primary"] = time.perf_counter() - start
    return Timing(seen["word"], seen["primary"], time.perf_counter() - start)
