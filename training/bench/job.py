"""A consultation as plain work: prompts, adapters and token counts, which any runtime can be given."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass, replace
from statistics import median
from typing import TypeVar

from inference.engine import Request

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Job:
    """`primary` may start once `heard` have ended. `others` wait for nothing."""

    heard: Sequence[Request]
    primary: Request
    others: Sequence[Request]


@dataclass(frozen=True)
class Timing:
    """Seconds from asking."""

    primary_seconds: float
    seconds: float


def exactly(request: Request, tokens: int) -> Request:
    return replace(request, min_tokens=tokens, max_tokens=tokens)


def median_timing(timings: Iterable[Timing]) -> Timing:
    return Timing(*map(median, zip(*map(astuple, timings), strict=True)))


def as_users(run: Callable[[Item], Result], items: Iterable[Item], users: int) -> list[Result]:
    with ThreadPoolExecutor(users) as pool:
        return list(pool.map(run, items))
