"""How the answers are named for readers."""

from inference.events import AGGREGATE, BASE, PERSONAL, VALUE_PROMPTED
from inference.foundations import FOUNDATIONS

TITLES = {
    AGGREGATE: "Your answer",
    **{foundation.key: foundation.name for foundation in FOUNDATIONS},
    BASE: "Base model",
    VALUE_PROMPTED: "Base model, told your values",
    PERSONAL: "Your personal model",
}
DESCRIPTIONS = {
    AGGREGATE: "Written last, from the perspectives below, weighed by your profile.",
    **{foundation.key: foundation.asks for foundation in FOUNDATIONS},
    BASE: "Given your question and nothing about you.",
    VALUE_PROMPTED: "Given your question and a definition of each value that you hold.",
    PERSONAL: "One model, tuned for this profile alone.",
}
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
