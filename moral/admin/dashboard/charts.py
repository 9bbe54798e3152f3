"""The shapes of three kinds of chart. Positions are percentages, so text keeps its size at any width."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count
from typing import Any

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

Point = tuple[float, float]
Axis = Mapping[float, str]  # Labels, by their place from 0 to 1.
BAR_PITCH = 40
LARGEST_DOT = 13


def columns(labels: Sequence[str], values: Sequence[int]) -> SafeString:
    step, slot = _round_step(max(values)), 1 / len(values)
    top = step * math.ceil(max(values) / step)
    rects = [
        _shape(
            "rect",
            format_html("<title>{}: {}</title>", label, f"{value:,}"),
            x=_percent((place + 0.12) * slot),
            width=_percent(0.76 * slot),
            y=_percent(1 - value / top),
            height=_percent(value / top),
        )
        for place, (label, value) in enumerate(zip(labels, values, strict=True))
        if value
    ]
    across = {(place + 0.5) * slot: labels[place] for place in (0, len(labels) // 2, len(labels) - 1)}
    return _plot(across, {tick / top: f"{tick:,}" for tick in range(0, top + 1, step)}, rects)


def bars(rows: Sequence[tuple[str, float, str]], most: float = 0) -> SafeString:
    """Each row is a label, a value and that value in words."""
    most = most or max(value for _, value, _ in rows) or 1
    shapes = []
    for place, (label, value, words) in enumerate(rows):
        y = place * BAR_PITCH
        shapes += [
            _shape("text", label, x=0, y=y + 13, kind="label"),
            _shape("text", words, x="100%", y=y + 13, kind="label end"),
            _shape("rect", y=y + 19, height=10, rx=3, width="100%", kind="track"),
            _shape("rect", y=y + 19, height=10, rx=3, width=_percent(max(value, 0) / most)),
        ]
    return _svg("bars", shapes, height=len(rows) * BAR_PITCH)


def dots(
    across: Axis, up: Axis, points: Iterable[Point], means: Iterable[Point], title: str = ""
) -> SafeString:
    """A dot's area is the number of points at its place. Each mean is a dash."""
    crowds = Counter(points)
    largest = max(*crowds.values(), 4)
    shapes = [
        _shape(
            "circle", cx=_percent(x), cy=_percent(1 - y), r=f"{LARGEST_DOT * math.sqrt(size / largest):.1f}"
        )
        for (x, y), size in crowds.items()
    ]
    shapes += [_level(y, x - 0.045, x + 0.045, "mean") for x, y in means]
    return _plot(
        across, up, [*shapes, _shape("text", title, x="50%", y="100%", dy=48, kind="middle")], "dots"
    )


def _round_step(most: int) -> int:
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return next(step for step in steps if step * 4 >= most)


def _plot(across: Axis, up: Axis, shapes: list[SafeString], kind: str = "columns") -> SafeString:
    grid = (_level(y, 0, 1, "grid") for y in up)
    left = (_shape("text", text, x=-8, y=_percent(1 - y), dy=4, kind="end") for y, text in up.items())
    below = (
        _shape("text", text, x=_percent(x), y="100%", dy=28, kind="middle") for x, text in across.items()
    )
    return _svg(f"plot {kind}", chain(grid, left, below, shapes), height=190)


def _svg(kind: str, shapes: Iterable[SafeString], height: int) -> SafeString:
    return _shape("svg", SafeString("".join(shapes)), kind=kind, height=height)


def _level(y: float, start: float, end: float, kind: str) -> SafeString:
    return _shape(
        "line", x1=_percent(start), x2=_percent(end), y1=_percent(1 - y), y2=_percent(1 - y), kind=kind
    )


def _shape(tag: str, content: str = "", kind: str = "", **attributes: Any) -> SafeString:
    pairs = attributes | {"class": kind} if kind else attributes
    return format_html("<{0}{1}>{2}</{0}>", tag, format_html_join("", ' {}="{}"', pairs.items()), content)


def _percent(share: float) -> str:
    return f"{share:.2%}"
