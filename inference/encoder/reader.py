"""Runs a prepared encoder on one run of tokens, on one core."""

from pathlib import Path

import numpy as np

from inference.embedded.builder import GraphBuilder
from inference.embedded.quantise import rotation
from inference.encoder.prepare import WORDS
from inference.encoder.recipe import Recipe

_WIDTH, _MLP_WIDTH, _ATTENTION_HEADS = 768, 3072, 12
_FIRST_PLACE = 2  # Both encoders number places from after their padding token.


class Reader:
    """Thread-safe. Texts are never batched, so a score does not depend on what else is being read."""

    def __init__(self, recipe: Recipe, folder: Path, *, biased: bool = False) -> None:
        self._words = np.load(folder / f"{WORDS}.npy", mmap_mode="r")
        self.places = np.load(folder / "embeddings.position_embeddings.weight.npy")[_FIRST_PLACE:]
        # With one thread there is no pool, so nothing spins on the language model's cores.
        self._session = _Graph(recipe, folder, biased).session(threads=1)

    def states(self, tokens: list[int], **inputs: np.ndarray) -> np.ndarray:
        """[tokens, width]. A biased reader also takes `bias`, [heads, tokens, tokens], for its attention."""
        inputs["embedded"] = self._words[tokens] + self.places[: len(tokens)]
        return self._session.run(None, {name: array[None] for name, array in inputs.items()})[0][0]


class _Graph(GraphBuilder):
    def __init__(self, recipe: Recipe, folder: Path, biased: bool) -> None:
        super().__init__(folder)
        hidden = self._norm(self.input("embedded", np.float32), "embeddings")
        bias = [self.input("bias", np.float32)] if biased else []
        heads = {"q_num_heads": _ATTENTION_HEADS, "kv_num_heads": _ATTENTION_HEADS}
        for layer in range(recipe.layers):
            at = f"encoder.layer.{layer}"
            *parts, merge, widen, narrow = (f"{at}.{product}" for product in recipe.products)
            attended = self("Attention", *self._products(hidden, _WIDTH, *parts), *bias, **heads)
            hidden = self("Add", hidden, *self._products(attended, _WIDTH, merge))
            hidden = self._norm(hidden, f"{at}.{recipe.attention_norm}")
            widened = self("Gelu", *self._products(hidden, _WIDTH, widen))
            hidden = self("Add", hidden, *self._products(widened, _MLP_WIDTH, narrow))
            hidden = self._norm(hidden, f"{at}.output")
        self.output(hidden)

    def _norm(self, x: str, module: str) -> str:
        gain, bias = (self.stored(f"{module}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self("LayerNormalization", x, gain, bias)

    def _products(self, x: str, width: int, *modules: str) -> list[str]:
        turn = rotation(width)
        blocks = self("Reshape", x, self.constant([-1, len(turn)], np.int64))
        turned = self("Reshape", self("MatMul", blocks, self.constant(turn)), self("Shape", x))
        rounded, step, zero = (f"{turned}.{part}" for part in ("rounded", "step", "zero"))
        self.node("DynamicQuantizeLinear", [turned], [rounded, step, zero])
        stored = (
            [self.stored(f"{module}.{part}") for part in ("weight", "scale", "bias")] for module in modules
        )
        return [
            self("MatMulIntegerToFloat", rounded, weight, step, scale, zero, "", bias)
            for weight, scale, bias in stored
        ]
