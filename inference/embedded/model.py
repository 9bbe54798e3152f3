"""The prepared model in two stages: lower layers that no adapter touches, and the upper ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inference.adapters import Adapter, first_adapted_layer
from inference.embedded.architecture import Architecture
from inference.embedded.stage import Cache, Piece, Stage
from inference.errors import ModelUnavailable


@dataclass(eq=False)
class Reading:
    """Some tokens, and how far each stage has read them."""

    tokens: list[int]
    adapter: str | None
    lower: Cache
    upper: Cache
    hidden: np.ndarray  # the lower stage's output, the same under every adapter

    @property
    def unread(self) -> int:
        return len(self.tokens) - self.upper.length

    def avoid_lone_token(self, count: int) -> int:
        """Step back where a stage would read just one prompt token, and return the new count.

        Attention sums a lone token in another order. Without this, where a prompt happened to be cut
        would change the rounding, and a seed would not fix the answer.
        """
        end = self.upper.length + count
        for cache in (self.lower, self.upper):
            if cache.length == end - 1 and cache.length:
                cache.length -= 1
        return end - self.upper.length

    def borrow_lower(self, other: "Reading", length: int) -> None:
        self.lower.copy_from(other.lower, length)
        self.hidden[:length] = other.hidden[:length]


class Model:
    def __init__(self, folder: Path, adapters: Mapping[str, Adapter]) -> None:
        self.architecture = shape = Architecture.read(folder)
        for name, adapter in adapters.items():
            _check_fit(name, adapter, shape)
        adapted = [layer for adapter in adapters.values() for layer, _ in adapter.pairs]
        split = min(adapted, default=first_adapted_layer(shape.layers))
        self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        self._lower = Stage(folder, shape, range(split), {})
        self._upper = Stage(folder, shape, range(split, shape.layers), adapters)

    def new_reading(self, tokens: list[int], adapter: str | None, capacity: int) -> Reading:
        hidden = np.zeros((capacity, self.architecture.width), np.float32)
        return Reading(
            list(tokens), adapter, self._lower.new_cache(capacity), self._upper.new_cache(capacity), hidden
        )

    def read(self, work: Sequence[tuple[Reading, int]]) -> list[np.ndarray | None]:
        """Advance each reading by its count. One that reaches its end gets the next token's logits."""
        self._read_lower([(reading, reading.upper.length + count) for reading, count in work])
        ending = [reading.unread == count for reading, count in work]
        ends = np.cumsum([count for _, count in work]) - 1
        pieces = [
            Piece(reading.upper, reading.hidden[reading.upper.length :][:count], reading.adapter)
            for reading, count in work
        ]
        logits = iter(self._upper.run(pieces, ends[ending].tolist()))
        return [next(logits) if ended else None for ended in ending]

    def rest(self) -> None:
        self._lower.keep_only([])
        self._upper.keep_only([])

    def _read_lower(self, targets: list[tuple[Reading, int]]) -> None:
        spans = [(one, slice(one.lower.length, end)) for one, end in targets if end > one.lower.length]
        if not spans:
            return
        scale = self.architecture.embedding_scale
        hidden = self._lower.run(
            [
                Piece(reading.lower, self._embeddings[reading.tokens[span]].astype(np.float32) * scale)
                for reading, span in spans
            ]
        )
        for reading, span in spans:
            reading.hidden[span], hidden = np.split(hidden, [span.stop - span.start])


def _check_fit(name: str, adapter: Adapter, shape: Architecture) -> None:
    query, kv = shape.heads * shape.head_size, shape.kv_heads * shape.head_size
    sizes = {
        "q_proj": (shape.width, query),
        "k_proj": (shape.width, kv),
        "v_proj": (shape.width, kv),
        "o_proj": (query, shape.width),
    }
    for (layer, projection), (down, up) in adapter.pairs.items():
        if layer >= shape.layers or (down.shape[0], up.shape[1]) != sizes[projection]:
            raise ModelUnavailable(f"The adapter “{name}” was made for a model of another shape.")
