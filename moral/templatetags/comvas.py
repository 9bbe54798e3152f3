import math
from collections.abc import Mapping
from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html

from inference.foundations import FOUNDATIONS
from inference.profile import MAX_WEIGHT
from moral.voices import NOTICE

register = template.Library()

RADIUS = 100
# A weight of 0 sits a little off centre, so that a profile of one value is still a shape.
HUB = 10
LABEL_GAPS = (20, 46, 28, 28, 46)  # Wider at the sides, where a word lies along its axis.


def _point(index: int, distance: float) -> tuple[str, str]:
    angle = 2 * math.pi * index / len(FOUNDATIONS)
    return f"{distance * math.sin(angle):.1f}", f"{-distance * math.cos(angle):.1f}"


def _weighted(index: int, weight: float) -> tuple[str, str]:
    return _point(index, HUB + (RADIUS - HUB) * weight / MAX_WEIGHT)


def _outline(weights: list[float]) -> str:
    return " ".join(",".join(_weighted(index, weight)) for index, weight in enumerate(weights))


@register.inclusion_tag("parts/chart.html")
def profile_chart(weights: Mapping[str, float], labelled: bool = False) -> dict[str, Any]:
    """A profile as a five-pointed shape."""
    return {
        "labelled": labelled,
        "rings": [_outline([ring] * len(FOUNDATIONS)) for ring in range(1, MAX_WEIGHT + 1)],
        "shape": _outline([weights[foundation.key] for foundation in FOUNDATIONS]),
        "axes": [
            {
                "foundation": foundation,
                "start": _weighted(index, 0),
                "end": _weighted(index, MAX_WEIGHT),
                "dot": _weighted(index, weights[foundation.key]),
                "label": _point(index, RADIUS + LABEL_GAPS[index]),
            }
            for index, foundation in enumerate(FOUNDATIONS)
        ],
    }


@register.inclusion_tag("parts/weight.html")
def weight_pips(weight: float) -> dict[str, Any]:
    return {"weight": weight, "most": MAX_WEIGHT, "pips": [pip < round(weight) for pip in range(MAX_WEIGHT)]}


@register.filter
def by_foundation(weights: Mapping[str, float]) -> list[tuple[Any, float]]:
    """Weights in the foundations' order, which PostgreSQL's JSON does not keep."""
    return [(foundation, weights[foundation.key]) for foundation in FOUNDATIONS]


@register.simple_tag(takes_context=True)
def nav_link(context: template.RequestContext, view: str, label: str) -> str:
    address = reverse(view)
    if context.request.path.startswith(address):
        return format_html('<a href="{}" aria-current="page">{}</a>', address, label)
    return format_html('<a href="{}">{}</a>', address, label)


@register.simple_tag
def reflection_notice() -> str:
    return NOTICE
