"""The graph of a run of transformer layers.

Tokens of all rows are packed into one matrix, so that each weight is read once a step. Only attention
is done row by row: each row has a lane, whose cache is bound in place and can have any size.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from inference.adapters import Adapter
from inference.embedded.architecture import Architecture
from inference.embedded.builder import GraphBuilder
from inference.embedded.lora import Stack, stack
from inference.embedded.quantise import rotation

_UNUSED_INPUTS = [""] * 7  # of attention, between the rotary tables and the count of tokens


@cache
def activation_levels() -> int:
    """127, or 63 where the processor's 8-bit product overflows on full bytes (x86 without VNNI)."""
    graph = GraphBuilder(Path())
    weight = graph.constant(np.full((64, 64), 127), np.int8)
    product = graph("MatMulInteger", graph.input("x", np.uint8), weight)
    graph.output(graph("Cast", product, to=1))
    (result,) = graph.session(threads=1).run(None, {"x": np.full((4, 64), 255, np.uint8)})
    return 127 if (result == 64 * 255 * 127).all() else 63


def cache_name(layer: int, lane: int, part: int) -> str:
    return f"cache.{layer}.{lane}.{part}"


def guest_names(layer: int, product: str) -> list[str]:
    return [f"guest.{layer}.{product}.{part}" for part in Stack._fields]


class LayersGraph:
    """Maps `hidden` [1, tokens, width] to `states`. The last layer gives those `wanted`, with `logits`."""

    def __init__(
        self,
        folder: Path,
        architecture: Architecture,
        layers: range,
        lanes: int,
        adapters: Sequence[Adapter] | None,
    ) -> None:
        self.builder = graph = GraphBuilder(folder)
        self._shape = architecture
        self._adapters = adapters
        self._lanes = range(lanes)
        hidden = graph.input("hidden", np.float32)
        graph.input("wanted", np.int64)
        graph.input("adapter_mask", np.float32)
        for lane in self._lanes:
            for name in ("last", "total", "count"):
                graph.input(f"{name}.{lane}", np.int32)
        for name in ("to_lanes", "lane_sizes", "from_lanes"):
            graph.input(name, np.int64)

        half = architecture.head_size // 2
        angles = np.outer(
            np.arange(architecture.context), architecture.rope_base ** (-np.arange(half) / half)
        )
        self._rope = [graph.constant(np.cos(angles)), graph.constant(np.sin(angles))]
        self._step = graph.constant(1 / activation_levels())
        self._zero_point = graph.constant(activation_levels() + 1, np.uint8)

        for layer in layers:
            hidden = self._layer(layer, hidden)
        results = {"states": hidden}
        if layers.stop == architecture.layers:
            results["states"] = self._norm(hidden, "final_norm")
            (results["logits"],) = self._products(results["states"], architecture.width, "head")
        self.results = list(results)
        for name, value in results.items():
            graph.node("Identity", [value], [name])
            graph.output(name)

    def _layer(self, layer: int, hidden: str) -> str:
        graph, shape = self.builder, self._shape
        normed = self._norm(hidden, f"{layer}.attention_norm")
        (qkv,) = self._products(normed, shape.width, f"{layer}.qkv")
        attended = self._attention(layer, self._adapt(qkv, normed, layer, "qkv"))
        (change,) = self._products(attended, shape.heads * shape.head_size, f"{layer}.out")
        change = self._adapt(change, attended, layer, "out")
        hidden = graph("Add", hidden, change)
        if layer == shape.layers - 1:
            hidden = graph("Gather", hidden, "wanted", axis=1)

        normed = self._norm(hidden, f"{layer}.mlp_norm")
        gate, up = self._products(normed, shape.width, f"{layer}.gate", f"{layer}.up")
        gated = graph("Mul", graph("QuickGelu", gate, alpha=1.0), up)
        return graph("Add", hidden, *self._products(gated, shape.mlp_width, f"{layer}.down"))

    def _norm(self, hidden: str, name: str) -> str:
        gain = self.builder.stored(name)
        return self.builder("RMSNormalization", hidden, gain, axis=-1, epsilon=self._shape.norm_epsilon)

    def _products(self, x: str, width: int, *names: str) -> list[str]:
        """Rotate x, round each token to 8 bits by its own scale, and multiply by each named weight."""
        graph, turn = self.builder, rotation(width)
        blocks = graph("Reshape", x, graph.constant([-1, len(turn)], np.int64))
        turned = graph("MatMul", blocks, graph.constant(turn))
        turned = graph("Reshape", turned, graph.constant([1, -1, width], np.int64))
        peak = graph("ReduceMax", graph("Abs", turned), graph.constant([-1], np.int64))
        # A token of zeros is rounded to any bytes at all, and its peak then makes the products zero.
        rounded = graph("QuantizeLinear", graph("Div", turned, peak), self._step, self._zero_point)
        products = []
        for name in names:
            weight, scale = graph.stored(f"{name}.weight"), graph.stored(f"{name}.scale")
            product = graph("MatMulIntegerToFloat", rounded, weight, self._step, scale, self._zero_point)
            products.append(graph("Mul", product, peak))
        return products

    def _adapt(self, y: str, x: str, layer: int, product: str) -> str:
        """The bundle's adapters are constants. Guests come and go, so theirs are inputs."""
        if self._adapters is None:
            return y
        graph = self.builder
        fixed = stack(self._shape, self._adapters, layer, product)
        parts = zip(guest_names(layer, product), fixed, strict=True)
        stacks = [[graph.input(name, part.dtype.type) for name, part in parts]]
        if len(fixed.owners):
            stacks.append([graph.constant(part, part.dtype.type) for part in fixed])
        for down, up, owners in stacks:
            narrow = graph("Mul", graph("MatMul", x, down), graph("Gather", "adapter_mask", owners, axis=1))
            y = graph("Add", y, graph("MatMul", narrow, up))
        return y

    def _attention(self, layer: int, qkv: str) -> str:
        graph, shape, results = self.builder, self._shape, []
        shares = [f"qkv.{layer}.{lane}" for lane in self._lanes]
        graph.node("Split", [graph("Gather", qkv, "to_lanes", axis=1), "lane_sizes"], shares, axis=1)
        for lane, own in enumerate(shares):
            caches = [graph.input(cache_name(layer, lane, part), np.float32) for part in (0, 1)]
            lengths = f"last.{lane}", f"total.{lane}"
            results.append(graph.fresh_name())
            graph.node(
                "GroupQueryAttention",
                [own, "", "", *caches, *lengths, *self._rope, *_UNUSED_INPUTS, f"count.{lane}"],
                [results[-1], *(f"{name}.next" for name in caches)],
                num_heads=shape.heads,
                kv_num_heads=shape.kv_heads,
                scale=shape.attention_scale,
                do_rotary=1,
            )
            for name in caches:
                graph.output(f"{name}.next")
        return graph("Gather", graph("Concat", *results, axis=1), "from_lanes", axis=1)
