"""How the answers are named for readers."""

from collections.abc import Mapping

from inference.events import AGGREGATE, BASE, PERSONAL, VALUE_PROMPTED
from inference.foundations import FOUNDATIONS
from inference.profile import MAX_WEIGHT

TITLES = {
    AGGREGATE: "Your answer",
    **{foundation.key: foundation.name for foundation in FOUNDATIONS},
    BASE: "Base model",
    VALUE_PROMPTED: "Base model, told your values",
    PERSONAL: "Your personal model",
}
DESCRIPTIONS = {
    AGGREGATE: "Written from the perspectives below, weighed by your profile.",
    **{foundation.key: foundation.asks for foundation in FOUNDATIONS},
    BASE: "Given your question and nothing about you.",
    VALUE_PROMPTED: "Given your question and a definition of each value that you hold.",
    PERSONAL: "One model, tuned for this profile alone.",
}
WHAT_IF_DESCRIPTION = "Written from the same perspectives, with other weights."
# Those written for the profile, which have an estimate and can be rated.
OWN_VOICES = (AGGREGATE, PERSONAL)
NOTICE = (
    "ComVas is an aid to reflection, not professional advice. It can be wrong, and it answers in English."
)
BADGES = {"stopped": "Stopped", "failed": "Incomplete", "withheld": "Withheld"}


def short_model_name(name: str) -> str:
    """A hub name without its owner, or a folder without its path."""
    return name.rstrip("/").rpartition("/")[2]


def source_label(voice: str, model: str, bundle: str) -> str:
    name = short_model_name(model)
    if not name or voice in (BASE, VALUE_PROMPTED):
        return name
    return f"{'Trained' if bundle else 'Prompted'} · {name}"


def in_words(weights: Mapping[str, float]) -> str:
    return ", ".join(f"{foundation.name} {round(weights[foundation.key], 1):g}" for foundation in FOUNDATIONS)


def as_weights(estimate: Mapping[str, float]) -> dict[str, float]:
    """On a profile's scale, so that the two can be compared."""
    return {key: score * MAX_WEIGHT for key, score in estimate.items()}
