"""Where a personal model's files lie, and which agents it starts from. Imports no torch."""

from dataclasses import dataclass
from pathlib import Path

from inference.bundle import Bundle, find_bundle
from inference.errors import ModelUnavailable
from inference.foundations import FOUNDATION_KEYS
from inference.profile import Profile


@dataclass(frozen=True)
class PersonalFolder:
    path: Path

    @property
    def blend(self) -> Path:
        return self.path / "blend"

    @property
    def adapter(self) -> Path:
        return self.path / "adapter"


def profile_label(profile: Profile) -> str:
    """Such as "care5-fairness3"."""
    return "-".join(f"{key}{profile.weights[key]:g}" for key in profile.ranked())


def five_agents(model: str, chosen: Path | None) -> Bundle:
    bundle = find_bundle(model, chosen)
    if not bundle or not set(FOUNDATION_KEYS) <= set(bundle.adapters):
        raise ModelUnavailable(
            f"A personal model starts from all five trained agents, and “{model}” does not have them. "
            "Train them with `comvas train agents`, and set COMVAS_BUNDLE to the result."
        )
    return bundle
