"""The reward model's reading of an answer or a question, without torch."""

from inference.estimate.estimator import Estimator, load_estimator

__all__ = ["Estimator", "load_estimator"]
