"""Runs the prepared classifier on one window of tokens."""

from pathlib import Path

import numpy as np

from inference.encoder.reader import Reader
from inference.safety.labels import LABELS
from inference.safety.recipe import SAFETY
from inference.safety.windows import END, START


class Encoder:
    """Thread-safe."""

    def __init__(self, folder: Path) -> None:
        self._reader = Reader(SAFETY, folder)
        self._reader.places += np.load(folder / "embeddings.token_type_embeddings.weight.npy")
        self._heads = {file.stem: np.load(file) for file in folder.glob("heads.*.npy")}

    def probabilities(self, window: list[int]) -> dict[str, np.ndarray]:
        """For each task, one for each of its labels."""
        states = self._reader.states([START, *window, END])
        return {task: self._head(task, states) for task in LABELS}

    def _head(self, task: str, states: np.ndarray) -> np.ndarray:
        focus, weight, bias = (self._heads[f"heads.{task}.{part}"] for part in ("focus", "weight", "bias"))
        return _softmax(weight @ (_softmax(states @ focus) @ states) + bias)


def _softmax(logits: np.ndarray) -> np.ndarray:
    raised = np.exp(logits - logits.max())
    return raised / raised.sum()
