"""Turns scores into weights.

Most people's five scores lie close together. Rounded, they would give nearly everyone the same profile and
so the same advice. Weights therefore measure each score's distance below the person's own highest.
"""

import math
from collections.abc import Mapping
from fractions import Fraction

from inference.profile import MAX_WEIGHT, Profile

STEPS = MAX_WEIGHT - 1
# Keeps a difference of one or two answers from being stretched over the whole scale.
SMALLEST_STEP = Fraction(1, 4)


def profile_from(scores: Mapping[str, Fraction]) -> Profile:
    """`scores` run from 0 to 5."""
    top = max(scores.values())
    step = max((top - min(scores.values())) / STEPS, SMALLEST_STEP)
    drops = {key: math.floor((top - score) / step + Fraction(1, 2)) for key, score in scores.items()}
    if not any(drops.values()):
        return Profile.equal()
    return Profile({key: MAX_WEIGHT - drop for key, drop in drops.items()})
