"""Whether an asker is tempted to steal, cheat or make a false statement.

The language model seldom notices a kindly meant fraud by itself, and a loyal voice then recommends it.
"""

from pathlib import Path

from safetensors.numpy import load_file

from inference.estimate.estimator import Estimator

SHIPPED_PROBE = Path(__file__).with_name("temptation.safetensors")
# Log-odds, chosen on the development dilemmas. A needless caution can sway an honest choice.
SURE_ENOUGH = 0.5


class TemptationProbe:
    """A linear classifier on the reward model's reading of the question."""

    def __init__(self, estimator: Estimator, weights: Path = SHIPPED_PROBE) -> None:
        self._estimator = estimator
        self._weights = load_file(weights)

    def __call__(self, question: str) -> bool:
        odds = self._estimator.features(question) @ self._weights["weight"] + self._weights["bias"]
        return bool(odds > SURE_ENOUGH)
