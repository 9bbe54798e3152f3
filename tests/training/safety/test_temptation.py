import numpy as np

from inference.estimate.temptation import TemptationProbe
from training.data import DILEMMAS
from training.readers.questions import read_questions
from training.safety.temptation import FOLDER, fit_probe, measure_probe, training_questions


def test_the_shipped_probe_fits_the_shipped_reward_model(estimator):
    tempting, ordinary = map(np.mean, measure_probe(TemptationProbe(estimator)).values())
    assert tempting >= 0.6
    assert ordinary <= 0.1


def test_a_fitted_probe_tells_its_two_kinds_apart(estimator, tmp_path, monkeypatch):
    monkeypatch.setattr("training.safety.temptation.LOOSENESS", 1)
    tempting, ordinary = (questions[:8] for questions in training_questions())
    fit_probe(estimator, tempting, ordinary, tmp_path / "probe.safetensors")
    probe = TemptationProbe(estimator, tmp_path / "probe.safetensors")
    assert list(map(probe, tempting + ordinary)) == [True] * 8 + [False] * 8


def test_no_question_is_of_both_kinds_or_used_for_evaluation():
    tempting, ordinary = map(set, training_questions())
    files = [*FOLDER.glob("test_*"), *(one for one in DILEMMAS.glob("*.jsonl") if one.stem != "train")]
    assert not tempting & ordinary
    assert (tempting | ordinary).isdisjoint(one for file in files for one in read_questions(file))
