"""A small recurrent network, which runs on from the model's last hidden state.

It uses only what numpy and torch share, so that serving and training run the same lines.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from inference.guesser.candidates import BARRED, LEVELS

Array = Any  # numpy's or torch's


@dataclass(frozen=True)
class Network:
    weights: Mapping[str, Array]
    dropout: Callable[[Array], Array] = lambda x: x

    def vectors(self, embeddings: Array) -> Array:
        return _norm(_norm(embeddings) @ self.weights["embed"] + self.weights["embed_bias"])

    def begin(self, states: Array) -> Array:
        standard = (states - self.weights["state_mean"]) * self.weights["state_scale"]
        return _norm(self.dropout(standard) @ self.weights["read"])

    def advance(self, memory: Array, latest: Array) -> Array:
        """Take in the vector of each row's latest token."""
        w = self.weights
        inner = (memory @ w["widen"] + latest @ w["widen_token"] + w["widen_bias"]).clip(min=0)
        return _norm(memory + latest @ w["carry"] + self.dropout(inner) @ w["narrow"])

    def scores(self, memory: Array, vectors: Array) -> tuple[Array, Array]:
        """A score for each candidate, and what each level adds to it."""
        w = self.weights
        scores = memory @ w["ask"] @ vectors.T
        scores[:, : len(w["common_bias"])] += w["common_bias"]
        return scores, memory @ w["gain"] + w["gain_bias"]


def copying_weights(width: int, size: int, common: np.ndarray) -> dict[str, np.ndarray]:
    """With no training, the guess is what followed the latest tokens earlier in the text."""
    shapes = {
        **dict.fromkeys(["state_mean", "state_scale"], (width,)),
        **dict.fromkeys(["embed", "read"], (width, size)),
        **dict.fromkeys(["widen", "widen_token"], (size, 2 * size)),
        **dict.fromkeys(["carry", "ask"], (size, size)),
        "embed_bias": (size,),
        "widen_bias": (2 * size,),
        "narrow": (2 * size, size),
        "gain": (size, LEVELS),
        "common_bias": (len(common),),
    }
    gains = np.array([0, 0, -8, -3, -1, 0, 1.2], np.float32)
    gains[BARRED] = -1e4
    weights = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
    return weights | {"gain_bias": gains, "common": common}


def _norm(x: Array) -> Array:
    return x * ((x * x).mean(-1)[..., None] + 1e-6) ** -0.5
