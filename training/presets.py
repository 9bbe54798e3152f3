"""How much training each preset does."""

from dataclasses import dataclass, replace

from inference.config import DEFAULT_MODEL, SMALL_MODEL
from training.agents.settings import Reinforcement
from training.finetune import Tuning
from training.rewards.settings import SMOKE, RewardSettings


@dataclass(frozen=True)
class Preset:
    model: str
    rewards: RewardSettings
    questions: int | None
    agent_variants: int
    common_tuning: Tuning
    contrast_tuning: Tuning
    agent_tuning: Tuning
    reinforcement: Reinforcement
    aggregator_questions: int | None
    aggregator_variants: int
    aggregator_tuning: Tuning
    # Below 1, the bundle holds the agents' stage one scaled by this.
    agent_strength: float = 1.0


_STANDARD = Preset(
    model=DEFAULT_MODEL,
    rewards=RewardSettings(),
    questions=220,
    agent_variants=2,
    common_tuning=Tuning(learning_rate=3e-4, lessons_a_step=1, epochs=1),
    contrast_tuning=Tuning(learning_rate=2e-4, lessons_a_step=1, epochs=1),
    agent_tuning=Tuning(learning_rate=2e-4, lessons_a_step=2, epochs=0.2),
    reinforcement=Reinforcement(steps=0),
    aggregator_questions=200,
    aggregator_variants=1,
    aggregator_tuning=Tuning(learning_rate=4e-4, lessons_a_step=1, epochs=1),
    agent_strength=0.625,
)

PRESETS = {
    "smoke": Preset(
        model=SMALL_MODEL,
        rewards=SMOKE,
        questions=4,
        agent_variants=2,
        common_tuning=Tuning(learning_rate=2e-3, lessons_a_step=1, epochs=1),
        contrast_tuning=Tuning(learning_rate=2e-3, lessons_a_step=1, epochs=1),
        agent_tuning=Tuning(learning_rate=2e-3, lessons_a_step=2, epochs=1),
        reinforcement=Reinforcement(steps=1, batch_size=2, group_size=2, max_tokens=16, held_out=2),
        aggregator_questions=4,
        aggregator_variants=1,
        aggregator_tuning=Tuning(learning_rate=2e-3, lessons_a_step=1, epochs=1),
    ),
    "standard": _STANDARD,
    "paper": replace(
        _STANDARD,
        questions=None,
        agent_strength=1.0,
        agent_variants=8,
        agent_tuning=Tuning(learning_rate=2e-4, lessons_a_step=4, epochs=1),
        reinforcement=Reinforcement(steps=220, batch_size=256, passes=4, max_tokens=40, kl_weight=0.0),
        aggregator_questions=None,
        aggregator_variants=4,
        aggregator_tuning=Tuning(learning_rate=4e-4, lessons_a_step=1, epochs=2),
    ),
}
