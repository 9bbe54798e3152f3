"""The personal models' figures, as they are saved and reported."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from training.evaluation.figures import Table
from training.evaluation.personal.measures import (
    READERS,
    REINFORCED,
    SUPERVISED,
    Scores,
    Shares,
    distance_table,
    nearest_to_owner,
    stage_table,
)
from training.evaluation.report import grid, save_report

_METHOD = (
    "Figures are multiplied by 100, with a 95% bootstrap interval over questions. A model's place is its "
    "answers' mean score on each foundation, and a profile's is its weights, each scaled to sum to 1. "
    "Distance is Euclidean. A lead above 0 means that the owner is nearer."
)


@dataclass(frozen=True)
class PersonalResults:
    about: dict[str, object]
    stages: Table
    distances: dict[str, dict[str, Table]]  # by stage, then reader


def measure_personal(
    about: dict[str, object], scores: Mapping[str, Mapping[str, Scores]], profiles: Shares
) -> PersonalResults:
    distances = {
        stage: {reader: distance_table(scores[stage], profiles, reader) for reader in READERS}
        for stage in (REINFORCED, SUPERVISED)
    }
    return PersonalResults(about, stage_table(scores, profiles), distances)


def write_personal_report(results: PersonalResults, folder: Path) -> Path:
    parts = [_METHOD, "## Pretrained, supervised and RL", grid("Stage", results.stages)]
    for stage, tables in results.distances.items():
        for reader, table in tables.items():
            parts += [
                f"## Distance from each profile: {stage}, read by the {reader}",
                grid("Model of", table),
                f"Nearest to its owner: {len(nearest_to_owner(table))} of {len(table)}. The target is all.",
            ]
    return save_report("Evaluation of personal models", asdict(results), parts, folder)
