"""Lays adapters side by side along the rank, so that `((x·down) ⊙ mask)·up` applies each row's own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inference.adapters import Adapter
from inference.embedded.architecture import Architecture
from inference.errors import ModelUnavailable

PRODUCTS = ("qkv", "out")


class Stack(NamedTuple):
    down: np.ndarray
    up: np.ndarray
    owners: np.ndarray  # for each rank, its adapter's column of the mask


def stack(
    shape: Architecture, adapters: Sequence[Adapter], layer: int, product: str, first: int = 0
) -> Stack:
    """`first` is the first adapter's column."""
    sizes = _sizes(shape)
    projections, factor = (("o_proj",), shape.residual_scale) if product == "out" else (tuple(sizes)[:3], 1)
    inputs, outputs = sizes[projections[0]][0], sum(sizes[name][1] for name in projections)
    downs, ups = [np.zeros((inputs, 0), np.float32)], [np.zeros((0, outputs), np.float32)]
    owners, start = [], 0
    for projection in projections:
        width = sizes[projection][1]
        for owner, adapter in enumerate(adapters, first):
            if pair := adapter.pairs.get((layer, projection)):
                down, up = pair
                downs.append(down)
                ups.append(np.pad(up * factor, [(0, 0), (start, outputs - start - width)]))
                owners += [owner] * len(up)
        start += width
    return Stack(np.ascontiguousarray(np.hstack(downs)), np.vstack(ups), np.array(owners, np.int64))


def check_fit(name: str, adapter: Adapter, shape: Architecture, layers: range) -> None:
    for (layer, projection), (down, up) in adapter.pairs.items():
        if layer not in layers or (down.shape[0], up.shape[1]) != _sizes(shape)[projection]:
            raise ModelUnavailable(f"The adapter “{name}” was made for a model of another shape.")


def _sizes(shape: Architecture) -> dict[str, tuple[int, int]]:
    query, kv = shape.heads * shape.head_size, shape.kv_heads * shape.head_size
    return {
        "q_proj": (shape.width, query),
        "k_proj": (shape.width, kv),
        "v_proj": (shape.width, kv),
        "o_proj": (query, shape.width),
    }
