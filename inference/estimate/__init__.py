"""The reward model's reading of an answer, without torch."""

from inference.estimate.estimator import load_estimator

__all__ = ["load_estimator"]
