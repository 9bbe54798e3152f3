"""Means with bootstrap intervals."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

RESAMPLES = 2000


@dataclass(frozen=True)
class Figure:
    """A mean of `n` observations, and its 95% interval."""

    value: float
    low: float
    high: float
    n: int


Table = dict[str, dict[str, Figure | None]]


def estimate(by_question: Iterable[Iterable[float]]) -> Figure | None:
    """Resamples whole questions, since answers to one question are not independent."""
    groups = [group for group in map(list, by_question) if group]
    if not groups:
        return None
    totals, counts = np.array([sum(group) for group in groups]), np.array([len(group) for group in groups])
    return bootstrap(lambda draw: totals[draw].sum() / counts[draw].sum(), len(groups), int(counts.sum()))


def bootstrap(statistic: Callable[[np.ndarray], float], questions: int, n: int) -> Figure:
    """`statistic` is given the indices of the questions to use."""
    rng = np.random.default_rng(0)
    draws = (rng.integers(questions, size=questions) for _ in range(RESAMPLES))
    low, high = np.percentile([statistic(draw) for draw in draws], [2.5, 97.5])
    value = statistic(np.arange(questions))
    return Figure(round(float(value), 4), round(float(low), 4), round(float(high), 4), n)
