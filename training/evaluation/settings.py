"""What an evaluation covers."""

from dataclasses import dataclass
from pathlib import Path

from training.data import DILEMMAS

TRAINED, PROMPTED = COUNCILS = ("trained", "prompted")
BASE, FEW_SHOT, MERGER = BASELINES = ("base", "few_shot", "merger")
SYSTEMS = (*COUNCILS, *BASELINES)

ROUGE, AGENTS, DISAGREEMENT, STEERING, CONSISTENCY = MEASURES = (
    "rouge",
    "agents",
    "disagreement",
    "steering",
    "consistency",
)


@dataclass(frozen=True)
class EvaluationSettings:
    """With no `measures`, all those that the file allows are taken."""

    file: Path = DILEMMAS / "test.jsonl"
    reworded: Path = DILEMMAS / "reworded.jsonl"
    judge_check: Path = DILEMMAS / "development.jsonl"
    questions: int | None = None
    systems: tuple[str, ...] = SYSTEMS
    measures: tuple[str, ...] = ()
    seed: int = 0
