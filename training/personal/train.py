"""`comvas train personal --profile care=5,fairness=3`: the poster's personal value model.

The weighted blend of the five agents stands in for the poster's supervised stage, and costs no training.
"""

import hashlib
from dataclasses import replace

from accelerate import PartialState

from inference.bundle import Bundle
from inference.errors import InvalidInput
from inference.events import PERSONAL
from inference.profile import Profile
from training.agents.reinforced import Course, Watcher, reinforce
from training.agents.settings import Reinforcement
from training.base_model import BaseModel
from training.personal.blend import write_blend
from training.personal.folder import PersonalFolder, profile_label
from training.presets import Preset
from training.run import Run

_STANDARD = Reinforcement(steps=30, learning_rate=5e-4)


def personal_settings(preset: Preset, steps: int | None) -> Reinforcement:
    """The agents' own, if the preset reinforces them."""
    if steps is not None and steps < 1:
        raise InvalidInput("A personal model needs --rl-steps of at least 1.")
    settings = preset.reinforcement if preset.reinforcement.steps else _STANDARD
    return replace(settings, steps=steps or settings.steps)


def train_personal(
    run: Run, bundle: Bundle, profile: Profile, settings: Reinforcement, watch: Watcher = lambda done: None
) -> PersonalFolder:
    folder = PersonalFolder(run.folder / "personal" / profile_label(profile))
    if PartialState().is_main_process:
        write_blend(bundle.adapters, profile, bundle.model, folder.blend)
    PartialState().wait_for_everyone()
    identity = {
        "model": bundle.model,
        "bundle": bundle.name,
        "weights": profile.weights,
        "questions": hashlib.sha256(repr(run.questions).encode()).hexdigest()[:16],
    }
    course = Course(PERSONAL, profile.weights, settings, folder.blend, folder.adapter, identity)
    reinforce(replace(run, base=BaseModel(bundle.model, bundle.revision)), course, watch)
    return folder
