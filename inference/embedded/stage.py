"""Runs a run of layers over one step's tokens."""

import itertools
import math
import mmap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from onnxruntime import OrtValue

from inference import config
from inference.adapters import Adapter
from inference.embedded.architecture import Architecture
from inference.embedded.graph import LayersGraph, cache_name, guest_names
from inference.embedded.lora import PRODUCTS, stack

LANES = 16


class Cache:
    """One row's keys and values in one stage."""

    def __init__(self, architecture: Architecture, layers: int, capacity: int) -> None:
        shape = (layers, 2, 1, architecture.kv_heads, capacity, architecture.head_size)
        # Straight from the system: a page costs nothing until it is written, and all go back afterwards.
        pages = mmap.mmap(-1, max(1, 4 * math.prod(shape)), access=mmap.ACCESS_COPY)
        self.array: np.ndarray = np.ndarray(shape, np.float32, pages)
        self.length = 0

    def copy_from(self, other: "Cache", length: int) -> None:
        self.array[..., :length, :] = other.array[..., :length, :]
        self.length = length


@dataclass(frozen=True)
class Piece:
    """A row's next tokens, as hidden states."""

    cache: Cache
    hidden: np.ndarray
    adapter: str | None = None


class Stage:
    def __init__(
        self, folder: Path, architecture: Architecture, layers: range, adapters: Mapping[str, Adapter] | None
    ) -> None:
        """With no `adapters`, not even an empty mapping, the stage can never host one."""
        self._architecture = architecture
        self._layers = layers
        self._fixed = self._adapters = list(adapters or ())
        fixed = None if adapters is None else list(adapters.values())
        graph = LayersGraph(folder, architecture, layers, LANES, fixed)
        self._session = graph.builder.session(config.threads())
        self._binding = self._session.io_binding()
        self._results = graph.results
        self._bind_results()  # Before the caches, so that they come first.
        self._scratch = self.new_cache(2)  # for idle lanes
        self._lanes = [self._scratch] * LANES
        for lane in range(LANES):
            self._bind(lane, self._scratch)

    def host(self, guests: Mapping[str, Adapter]) -> None:
        """Serve these beside the fixed adapters, in place of any earlier guests."""
        self._adapters = [*self._fixed, *guests]
        self._guest_inputs: dict[str, np.ndarray] = {}  # The binding does not keep its arrays alive.
        for layer, product in itertools.product(self._layers, PRODUCTS):
            parts = stack(self._architecture, list(guests.values()), layer, product, len(self._fixed))
            self._guest_inputs.update(zip(guest_names(layer, product), parts, strict=True))
        for name, value in self._guest_inputs.items():
            self._binding.bind_cpu_input(name, value)

    def new_cache(self, capacity: int) -> Cache:
        return Cache(self._architecture, len(self._layers), capacity)

    def run(self, pieces: Sequence[Piece], wanted: Sequence[int] = ()) -> list[np.ndarray]:
        """Extend the caches, each of which needs a place to spare, and return the graph's results."""
        self.keep_only([piece.cache for piece in pieces])
        for piece in pieces:
            if piece.cache not in self._lanes:
                self._bind(self._lanes.index(self._scratch), piece.cache)
        masks = [[piece.adapter == name for name in self._adapters] for piece in pieces]
        counts = [len(piece.hidden) for piece in pieces]
        inputs = self._attention_inputs(pieces) | {
            "hidden": np.concatenate([piece.hidden for piece in pieces])[None],
            "wanted": np.array(wanted or [0], np.int64),
            "adapter_mask": np.array(masks, np.float32).repeat(counts, axis=0),
        }
        for piece, count in zip(pieces, counts, strict=True):
            piece.cache.length += count
        for name, value in inputs.items():
            self._binding.bind_cpu_input(name, value)
        self._bind_results()
        self._session.run_with_iobinding(self._binding)
        outputs = self._binding.get_outputs_as_ortvaluevector()
        return [outputs[place].numpy()[0].copy() for place in range(len(self._results))]

    def keep_only(self, caches: Sequence[Cache]) -> None:
        """Free the lanes of all other caches, and so their memory."""
        for lane, cache in enumerate(self._lanes):
            if cache is not self._scratch and cache not in caches:
                self._bind(lane, self._scratch)

    def _attention_inputs(self, pieces: Sequence[Piece]) -> dict[str, np.ndarray]:
        """Deals the packed tokens out to their lanes. An idle lane is dealt one, and told to read none."""
        dealt, counts, totals = [[0]] * LANES, [0] * LANES, [1] * LANES
        lanes, start = [self._lanes.index(piece.cache) for piece in pieces], 0
        for lane, piece in zip(lanes, pieces, strict=True):
            tokens = list(range(start, start := start + len(piece.hidden)))
            # Attention sums a lone token in another order. Read twice, it is rounded as in any longer
            # piece, so a seed fixes the answer however the batch cuts a row's tokens into steps.
            dealt[lane] = tokens * 2 if len(tokens) == 1 else tokens
            counts[lane] = len(dealt[lane])
            totals[lane] = piece.cache.length + counts[lane]
        starts = [0, *itertools.accumulate(map(len, dealt))]
        places = [starts[lane] + np.arange(len(one.hidden)) for lane, one in zip(lanes, pieces, strict=True)]
        inputs = {
            "to_lanes": np.concatenate(dealt, dtype=np.int64),
            "lane_sizes": np.diff(starts),
            "from_lanes": np.concatenate(places),
        }
        for lane, (count, total) in enumerate(zip(counts, totals, strict=True)):
            inputs[f"last.{lane}"] = np.array([total - 1], np.int32)
            inputs[f"total.{lane}"] = np.array(total, np.int32)
            inputs[f"count.{lane}"] = np.array([count], np.int32)
        return inputs

    def _bind_results(self) -> None:
        for name in self._results:
            self._binding.bind_output(name)

    def _bind(self, lane: int, cache: Cache) -> None:
        for layer, parts in zip(self._layers, cache.array, strict=True):
            for part, array in enumerate(parts):
                value = OrtValue.ortvalue_from_numpy(array)
                self._binding.bind_ortvalue_input(cache_name(layer, lane, part), value)
                self._binding.bind_ortvalue_output(f"{cache_name(layer, lane, part)}.next", value)
        self._lanes[lane] = cache
