"""A moral profile: how much a person holds each foundation."""

from collections.abc import Mapping
from dataclasses import dataclass

from inference.errors import InvalidInput
from inference.foundations import FOUNDATION_KEYS

MAX_WEIGHT = 5


@dataclass(frozen=True)
class Profile:
    weights: Mapping[str, float]

    def __post_init__(self) -> None:
        for key, weight in self.weights.items():
            if key not in FOUNDATION_KEYS:
                raise InvalidInput(f"“{key}” is not a foundation. Use {', '.join(FOUNDATION_KEYS)}.")
            if not 0 <= weight <= MAX_WEIGHT:
                raise InvalidInput(f"The weight of {key} must be from 0 to {MAX_WEIGHT}.")
        if not any(self.weights.values()):
            raise InvalidInput("Give at least one value a weight above 0.")
        object.__setattr__(self, "weights", {key: self.weights.get(key, 0) for key in FOUNDATION_KEYS})

    @classmethod
    def equal(cls) -> "Profile":
        return cls(dict.fromkeys(FOUNDATION_KEYS, 3))

    @classmethod
    def parse(cls, text: str) -> "Profile":
        """Read "care=5,fairness=3". An unnamed foundation weighs 0."""
        weights: dict[str, float] = {}
        for pair in filter(str.strip, text.split(",")):
            name, _, number = pair.partition("=")
            key = name.strip().lower()
            if key in weights:
                raise InvalidInput(f"The profile names {key} twice.")
            try:
                weight = float(number)
            except ValueError:
                raise InvalidInput(f"Cannot read “{pair.strip()}”. Write care=5,fairness=3.") from None
            weights[key] = int(weight) if weight.is_integer() else weight
        return cls(weights)

    def ranked(self) -> list[str]:
        """The foundations that have weight, heaviest first."""
        held = (key for key in FOUNDATION_KEYS if self.weights[key])
        return sorted(held, key=lambda key: -self.weights[key])
