"""How far a text speaks for each foundation: `training.rewards.network`, on ONNX Runtime."""

from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from inference.encoder.prepare import prepared
from inference.encoder.reader import Reader
from inference.encoder.recipe import Recipe
from inference.foundations import FOUNDATION_KEYS

SHIPPED_WEIGHTS = Path(__file__).parents[1] / "bundles" / "rewards" / "rewards.safetensors"
MAX_TOKENS = 256
REWARDS = Recipe(
    key="rewards",
    title="reward model",
    without_it="answers can have no estimate, and no caution against dishonesty",
    encoder="sentence-transformers/all-mpnet-base-v2",
    revision="e8c3b32edf5434bc2275fc9bab85f82640a19130",
    vocabulary_file="tokenizer.json",
    layers=12,
    attention=("attention.attn.q", "attention.attn.k", "attention.attn.v", "attention.attn.o"),
    attention_norm="attention",
)
# MPNet's attention knows distances exactly up to 8 tokens, then in bands that widen by √2 each.
_BAND_STARTS = (*range(1, 9), 12, 16, 23, 32, 46, 64, 91)


class Estimator:
    """Thread-safe, and keeps none of the text it reads."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / REWARDS.vocabulary_file))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._reader = Reader(REWARDS, folder, biased=True)
        self._bias_by_band = np.load(folder / "encoder.relative_attention_bias.weight.npy").T
        self._weight, self._bias = (np.load(folder / f"head.{part}.npy") for part in ("weight", "bias"))

    def __call__(self, text: str) -> dict[str, float]:
        logits = self._weight @ self.features(text) + self._bias
        scores = 1 / (1 + np.exp(-logits[: len(FOUNDATION_KEYS)]))
        return {key: round(float(score), 3) for key, score in zip(FOUNDATION_KEYS, scores, strict=True)}

    def features(self, text: str) -> np.ndarray:
        tokens = self._tokenizer.encode(text).ids
        pooled = self._reader.states(tokens, bias=self._bias_by_band[:, _bands(len(tokens))]).mean(axis=0)
        return (pooled - pooled.mean()) / np.sqrt(pooled.var() + 1e-5)


def _bands(length: int) -> np.ndarray:
    """[reading token, token read]. Those ahead have bands of their own."""
    ahead = np.arange(length) - np.arange(length)[:, None]
    return np.digitize(np.abs(ahead), _BAND_STARTS) + (ahead > 0) * (len(_BAND_STARTS) + 1)


def load_estimator() -> Estimator:
    """Downloads and prepares the encoder the first time, and works offline afterwards."""
    with prepared(REWARDS, SHIPPED_WEIGHTS) as folder:
        estimator = Estimator(folder)
        estimator("Hello")  # Some damage shows only in use.
    return estimator
