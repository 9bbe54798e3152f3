"""How many guesses a step should check on this machine."""

import math
from collections.abc import Sequence

import numpy as np

from inference.guesser.guesser import Guess


class Pace:
    """A step pays once to fetch the weights, and then for each token. Machines differ much in the ratio."""

    def __init__(self) -> None:
        # The quickest seen, since other programs can only slow a step down.
        self._token_seconds = math.inf
        self._quickest = (math.inf, 0)

    def note(self, tokens: int, seconds: float) -> None:
        self._token_seconds = min(self._token_seconds, seconds / tokens)
        self._quickest = min(self._quickest, (seconds, tokens))

    @property
    def fixed_cost(self) -> float:
        """In tokens."""
        seconds, tokens = self._quickest
        return seconds / self._token_seconds - tokens if tokens else 0


def worth_checking(chains: Sequence[Sequence[Guess]], fixed_cost: float) -> list[list[int]]:
    """Of each row's guesses, those that make the step yield the most tokens for its time."""
    chances = np.array(
        [1.0] * len(chains) + sorted((one.chance for row in chains for one in row), reverse=True)
    )
    best_rate = (chances.cumsum() / (fixed_cost + 1 + np.arange(len(chances)))).max(initial=0)
    return [[one.token for one in row if one.chance >= best_rate] for row in chains]
