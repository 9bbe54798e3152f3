"""Where five weights lie on the five-pointed chart."""

import math
from collections.abc import Mapping

from inference.foundations import FOUNDATION_KEYS
from inference.profile import MAX_WEIGHT

RADIUS = 100
# A weight of 0 sits a little off centre, so that a profile of one value is still a shape.
HUB = 10


def point(index: int, distance: float) -> tuple[str, str]:
    angle = 2 * math.pi * index / len(FOUNDATION_KEYS)
    return f"{distance * math.sin(angle):.1f}", f"{-distance * math.cos(angle):.1f}"


def weighted(index: int, weight: float) -> tuple[str, str]:
    return point(index, HUB + (RADIUS - HUB) * weight / MAX_WEIGHT)


def outline(weights: Mapping[str, float]) -> str:
    return " ".join(",".join(weighted(index, weights[key])) for index, key in enumerate(FOUNDATION_KEYS))
