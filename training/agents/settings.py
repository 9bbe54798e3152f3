"""How stage two learns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reinforcement:
    """A step is one batch of fresh answers, learned from in `passes` updates."""

    steps: int
    batch_size: int = 16
    group_size: int = 8
    passes: int = 1
    max_tokens: int = 56
    learning_rate: float = 2e-4
    kl_weight: float = 0.02
    check_every: int = 10
    held_out: int = 40
