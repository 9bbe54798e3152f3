"""Runs the prepared classifier on one window of tokens, on one core."""

from pathlib import Path

import numpy as np

from inference.embedded.builder import GraphBuilder
from inference.embedded.quantise import rotation
from inference.safety.labels import LABELS
from inference.safety.prepare import LAYERS, WORDS
from inference.safety.windows import END, PADDING, START

_WIDTH, _MLP_WIDTH, _ATTENTION_HEADS = 768, 3072, 12


class Encoder:
    """Thread-safe. Windows are never batched, so a score does not depend on what else is being read."""

    def __init__(self, folder: Path) -> None:
        self._words = np.load(folder / f"{WORDS}.npy", mmap_mode="r")
        places = np.load(folder / "embeddings.position_embeddings.weight.npy")[PADDING + 1 :]
        self._places = places + np.load(folder / "embeddings.token_type_embeddings.weight.npy")
        self._heads = {file.stem: np.load(file) for file in folder.glob("heads.*.npy")}
        # With one thread there is no pool, so nothing spins on the language model's cores.
        self._session = _EncoderGraph(folder).session(threads=1)

    def probabilities(self, window: list[int]) -> dict[str, np.ndarray]:
        """For each task, one for each of its labels."""
        tokens = [START, *window, END]
        embedded = self._words[tokens] + self._places[: len(tokens)]
        (states,) = self._session.run(None, {"embedded": embedded[None]})[0]
        return {task: self._head(task, states) for task in LABELS}

    def _head(self, task: str, states: np.ndarray) -> np.ndarray:
        focus, weight, bias = (self._heads[f"heads.{task}.{part}"] for part in ("focus", "weight", "bias"))
        return _softmax(weight @ (_softmax(states @ focus) @ states) + bias)


def _softmax(logits: np.ndarray) -> np.ndarray:
    raised = np.exp(logits - logits.max())
    return raised / raised.sum()


class _EncoderGraph(GraphBuilder):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        hidden = self._norm(self.input("embedded", np.float32), "embeddings")
        for layer in range(LAYERS):
            at = f"encoder.layer.{layer}"
            parts = (f"{at}.attention.self.{part}" for part in ("query", "key", "value"))
            heads = {"q_num_heads": _ATTENTION_HEADS, "kv_num_heads": _ATTENTION_HEADS}
            attended = self("Attention", *self._products(hidden, _WIDTH, *parts), **heads)
            hidden = self._add_output(hidden, attended, _WIDTH, f"{at}.attention.output")
            widened = self("Gelu", *self._products(hidden, _WIDTH, f"{at}.intermediate.dense"))
            hidden = self._add_output(hidden, widened, _MLP_WIDTH, f"{at}.output")
        self.output(hidden)

    def _add_output(self, hidden: str, x: str, width: int, module: str) -> str:
        return self._norm(self("Add", hidden, *self._products(x, width, f"{module}.dense")), module)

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
