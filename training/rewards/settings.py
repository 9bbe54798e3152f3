"""What a run of reward training reads, and how it learns."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class RewardData:
    """Without `moral_stories_test`, a share of the stories is held out."""

    social_chemistry: Path
    moral_stories: Path
    moral_stories_test: Path | None = None
    mfrc: Path | None = None


@dataclass(frozen=True)
class RewardSettings:
    """The defaults built the shipped reward model."""

    encoder: str = "sentence-transformers/all-mpnet-base-v2"
    top_layers: int = 8
    rank: int = 16
    learning_rate: float = 1e-3
    batch_size: int = 32
    foundation_epochs: int = 2
    alignment_epochs: int = 1
    negated_stories: int = 2_400
    max_rules: int | None = 12_000
    max_stories: int | None = None
    max_comments: int | None = 1_000
    held_out_share: float = 0.15
    checkpoint_steps: int = 100
    seed: int = 0


SMOKE = RewardSettings(
    encoder="sentence-transformers/all-MiniLM-L6-v2",
    top_layers=2,
    rank=4,
    batch_size=8,
    negated_stories=20,
    max_rules=200,
    max_stories=100,
    max_comments=20,
    held_out_share=0.25,
)
