"""The prepared model in two stages: lower layers that no adapter touches, and the upper ones."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np

from inference.adapters import Adapter, first_adapted_layer
from inference.embedded.architecture import Architecture
from inference.embedded.embeddings import Embeddings
from inference.embedded.lora import check_fit
from inference.embedded.stage import Cache, Piece, Stage
from inference.guesser.pace import Pace


@dataclass(eq=False)
class Reading:
    """Some tokens, and how far each stage has read them."""

    tokens: list[int]
    adapter: str | None
    lower: Cache
    upper: Cache
    hidden: np.ndarray  # the lower stage's output, the same under every adapter
    guessed: int = 0  # how many of the last tokens are yet to be confirmed

    @property
    def unread(self) -> int:
        return len(self.tokens) - self.upper.length

    @property
    def confirmed(self) -> list[int]:
        return self.tokens[: len(self.tokens) - self.guessed]

    def settle(self, confirmed: int) -> None:
        """Forget all but the first `confirmed` guesses."""
        del self.tokens[len(self.tokens) - self.guessed + confirmed :]
        self.lower.length = self.upper.length = len(self.tokens)
        self.guessed = 0

    def borrow_lower(self, other: "Reading", length: int) -> None:
        self.lower.copy_from(other.lower, length)
        self.hidden[:length] = other.hidden[:length]


class Prediction(NamedTuple):
    """A row of each for the next token, and one more after each guess."""

    states: np.ndarray
    logits: np.ndarray


class Model:
    def __init__(self, folder: Path, adapters: Mapping[str, Adapter]) -> None:
        self.architecture = shape = Architecture.read(folder)
        for name, adapter in adapters.items():
            check_fit(name, adapter, shape, range(shape.layers))
        adapted = [layer for adapter in adapters.values() for layer, _ in adapter.pairs]
        split = min([*adapted, first_adapted_layer(shape.layers)])
        self.adapted_layers = range(split, shape.layers)
        self.embeddings = Embeddings(folder)
        # The larger first: while a stage loads, its files are in memory as well as its weights.
        self._upper = Stage(folder, shape, self.adapted_layers, adapters)
        self._lower = Stage(folder, shape, range(split), None)
        self.host({})
        self.pace = Pace()

    def new_reading(self, tokens: list[int], adapter: str | None, capacity: int) -> Reading:
        hidden = np.zeros((capacity, self.architecture.width), np.float32)
        return Reading(
            list(tokens), adapter, self._lower.new_cache(capacity), self._upper.new_cache(capacity), hidden
        )

    def check_guest(self, name: str, adapter: Adapter) -> None:
        check_fit(name, adapter, self.architecture, self.adapted_layers)

    def host(self, guests: Mapping[str, Adapter]) -> None:
        self._upper.host(guests)

    def read(self, work: Sequence[tuple[Reading, int]]) -> list[Prediction]:
        """Advance each reading by its count. The prediction is empty for one that has more to read."""
        self._read_lower([(reading, reading.upper.length + count) for reading, count in work])
        rows = [1 + reading.guessed if reading.unread == count else 0 for reading, count in work]
        ends = accumulate(count for _, count in work)
        wanted = [at for end, count in zip(ends, rows, strict=True) for at in range(end - count, end)]
        pieces = [
            Piece(reading.upper, reading.hidden[reading.upper.length :][:count], reading.adapter)
            for reading, count in work
        ]
        start = time.perf_counter()
        results = self._upper.run(pieces, wanted)
        self.pace.note(sum(count for _, count in work), time.perf_counter() - start)
        return list(map(Prediction, *(np.split(result, list(accumulate(rows)))[:-1] for result in results)))

    def rest(self) -> None:
        self._lower.keep_only([])
        self._upper.keep_only([])

    def _read_lower(self, targets: list[tuple[Reading, int]]) -> None:
        spans = [(one, slice(one.lower.length, end)) for one, end in targets if end > one.lower.length]
        if not spans:
            return
        scale = self.architecture.embedding_scale
        (hidden,) = self._lower.run(
            [
                Piece(reading.lower, self.embeddings.of(reading.tokens[span]) * scale)
                for reading, span in spans
            ]
        )
        for reading, span in spans:
            reading.hidden[span], hidden = np.split(hidden, [span.stop - span.start])
