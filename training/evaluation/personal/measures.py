"""The poster's two results: whose profile a model lies nearest, and what each stage of training adds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter

import numpy as np

from training.evaluation.figures import Figure, Table, bootstrap, estimate

PRETRAINED, SUPERVISED, REINFORCED = STAGES = ("pretrained", "supervised", "RL")
REWARD_MODEL, JUDGE = READERS = ("reward model", "judge")
OVER_MEAN, OVER_NEAREST = "Lead over the others' mean", "Lead over the nearest other"

# Each profile's five weights, scaled to sum to 1.
Shares = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Scores:
    """One model's answers, a row for each question. A missing answer scores 0 in all."""

    foundations: Mapping[str, np.ndarray]  # [question, 5], for each reader
    alignment: np.ndarray
    answered: np.ndarray


def shares(weights: np.ndarray) -> np.ndarray:
    return weights / (weights.sum() or 1)


def distance_table(scores: Mapping[str, Scores], profiles: Shares, reader: str) -> Table:
    """Each model's distance from every profile, and by how much its owner's is nearer than the others'."""
    return {owner: _distances(one.foundations[reader], owner, profiles) for owner, one in scores.items()}


def nearest_to_owner(table: Table) -> list[str]:
    return [owner for owner, row in table.items() if (lead := row[OVER_NEAREST]) and lead.value > 0]


def stage_table(scores: Mapping[str, Mapping[str, Scores]], profiles: Shares) -> Table:
    """Over all owners. `scores` is by stage and then owner. Gains are paired by question and owner."""
    measures: dict[str, Callable[[Scores, np.ndarray], np.ndarray]] = {
        "Reward": lambda one, profile: one.foundations[REWARD_MODEL] @ profile * one.alignment,
        "Fit, by the judge": lambda one, profile: one.foundations[JUDGE] @ profile,
        "Answers given": lambda one, _: one.answered,
    }
    rows = {
        stage: {
            title: np.column_stack([measure(one, profiles[owner]) for owner, one in by_owner.items()])
            for title, measure in measures.items()
        }
        for stage, by_owner in scores.items()
    }
    for earlier, later in pairwise(STAGES):
        rows[f"{later} over {earlier}"] = {one: rows[later][one] - rows[earlier][one] for one in measures}
    return {name: {title: estimate(values) for title, values in row.items()} for name, row in rows.items()}


def _distances(foundations: np.ndarray, owner: str, profiles: Shares) -> dict[str, Figure | None]:
    points, own = np.array(list(profiles.values())), list(profiles).index(owner)

    def figure(summary: Callable[[np.ndarray], float]) -> Figure:
        def statistic(draw: np.ndarray) -> float:
            return summary(np.linalg.norm(points - shares(foundations[draw].sum(0)), axis=1))

        return bootstrap(statistic, len(foundations), len(foundations))

    return {
        **{name: figure(itemgetter(index)) for index, name in enumerate(profiles)},
        OVER_MEAN: figure(lambda distances: np.delete(distances, own).mean() - distances[own]),
        OVER_NEAREST: figure(lambda distances: np.delete(distances, own).min() - distances[own]),
    }
