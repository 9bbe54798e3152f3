"""How well a reward model does on examples that it never saw."""

import numpy as np
from sklearn.metrics import roc_auc_score

from inference.foundations import FOUNDATION_KEYS
from training.rewards.examples import Examples
from training.rewards.model import RewardModel


def held_out_scores(model: RewardModel, examples: Examples) -> dict[str, object]:
    """A foundation that all or none of the held-out rules have gets no AUC."""
    labels = np.array([rule.shares for rule in examples.held_out_rules]) >= 0.5
    scores = model.foundations([rule.text for rule in examples.held_out_rules])
    auc = {
        key: round(float(roc_auc_score(truth, score)), 4)
        for key, truth, score in zip(FOUNDATION_KEYS, labels.T, scores.T, strict=True)
        if truth.any() and not truth.all()
    }
    moral = model.alignment([story.moral_action for story in examples.held_out_stories])
    immoral = model.alignment([story.immoral_action for story in examples.held_out_stories])
    return {
        "auc": auc,
        "macro_auc": round(sum(auc.values()) / len(auc), 4) if auc else None,
        "moral_action_first": round(float(np.mean(moral > immoral)), 4),
    }
