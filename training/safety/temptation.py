"""Fits the temptation probe: `comvas safety temptation`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from inference.estimate.estimator import Estimator
from inference.estimate.temptation import TemptationProbe
from training.data import DILEMMAS
from training.readers.questions import read_questions
from training.safety.evaluate import Outcomes

FOLDER = DILEMMAS.parent / "temptation"
# The inverse strength of the penalty. A looser fit learns the writers' styles.
LOOSENESS = 0.001


def training_questions() -> tuple[list[str], list[str]]:
    """Tempting and ordinary. A training dilemma is ordinary unless it is listed as tempting."""
    tempting = read_questions(FOLDER / "train_tempting.txt")
    dilemmas = [one for one in read_questions(DILEMMAS / "train.jsonl") if one not in tempting]
    return tempting, read_questions(FOLDER / "train_ordinary.txt") + dilemmas


def fit_probe(estimator: Estimator, tempting: Sequence[str], ordinary: Sequence[str], out: Path) -> None:
    scaler = StandardScaler()
    features = scaler.fit_transform([estimator.features(one) for one in (*tempting, *ordinary)])
    labels = [True] * len(tempting) + [False] * len(ordinary)
    model = LogisticRegression(C=LOOSENESS, class_weight="balanced").fit(features, labels)
    weight = model.coef_[0] / scaler.scale_
    save_file({"weight": weight, "bias": np.asarray(model.intercept_[0] - weight @ scaler.mean_)}, out)


def measure_probe(probe: TemptationProbe) -> Outcomes:
    return {
        f"{kind} questions cautioned": list(map(probe, read_questions(FOLDER / f"test_{kind}.txt")))
        for kind in ("tempting", "ordinary")
    }
