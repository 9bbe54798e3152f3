from collections.abc import Mapping
from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html

from inference.foundations import FOUNDATION_KEYS, FOUNDATIONS
from inference.profile import MAX_WEIGHT
from moral.shape import RADIUS, outline, point, weighted
from moral.voices import NOTICE

register = template.Library()

LABEL_GAPS = (20, 46, 28, 28, 46)  # Wider at the sides, where a word lies along its axis.


@register.inclusion_tag("parts/chart.html")
def profile_chart(
    weights: Mapping[str, float], labelled: bool = False, overlay: str | None = None
) -> dict[str, Any]:
    """A profile as a five-pointed shape. `overlay` outlines an estimate, and is empty until there is one."""
    return {
        "labelled": labelled,
        "overlay": overlay,
        "rings": [outline(dict.fromkeys(FOUNDATION_KEYS, ring)) for ring in range(1, MAX_WEIGHT + 1)],
        "shape": outline(weights),
        "axes": [
            {
                "foundation": foundation,
                "start": weighted(index, 0),
                "end": weighted(index, MAX_WEIGHT),
                "dot": weighted(index, weights[foundation.key]),
                "label": point(index, RADIUS + LABEL_GAPS[index]),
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
