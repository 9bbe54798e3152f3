"""Guesses a row's next tokens from its own text and from stock phrases, so that one step can check several.

The primary answer repeats much of what the agents said, and a step of a few tokens costs little more than
a step of one. A guess only saves time: each token is still sampled from the model's own odds. It depends
on nothing but the row, so a seed fixes the answer whatever else is in the batch.
"""

from collections.abc import Sequence
from itertools import takewhile

# Ends a phrase in the text that guesses are drawn from.
BREAK = -1
# How many tokens to guess, by how many of the latest have been seen before in the same order.
_LENGTHS = (0, 0, 2, 3, 5)


def guess(tokens: Sequence[int], limit: int) -> list[int]:
    """What followed the longest, and of those the latest, earlier run of the last few tokens."""
    last, best, source = len(tokens) - 1, 0, 0
    for end in range(last):
        if tokens[end] == tokens[last]:
            run = 1
            while run < min(end + 1, len(_LENGTHS) - 1) and tokens[end - run] == tokens[last - run]:
                run += 1
            if run >= best:
                best, source = run, end + 1
    return list(takewhile(BREAK.__ne__, tokens[source : source + min(_LENGTHS[best], limit)]))
