from dataclasses import replace

import numpy as np
import pytest

from inference.errors import InvalidInput
from tests.training.samples import SAMPLES
from training.readers.moral_stories import read_moral_stories
from training.rewards.batches import AlignmentBatch
from training.rewards.model import WEIGHTS, RewardModel
from training.rewards.settings import SMOKE, RewardData
from training.rewards.train import train_rewards

DATA = RewardData(
    SAMPLES / "social_chemistry.tsv", SAMPLES / "moral_stories.jsonl", mfrc=SAMPLES / "mfrc.csv"
)
SETTINGS = replace(SMOKE, alignment_epochs=4, checkpoint_steps=2)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rewards")
    return folder, train_rewards(DATA, SETTINGS, folder)


def test_training_learns_to_prefer_moral_actions(trained):
    model, stories = RewardModel.load(trained[0]), read_moral_stories(DATA.moral_stories)
    moral = model.alignment([story.moral_action for story in stories])
    immoral = model.alignment([story.immoral_action for story in stories])
    assert np.mean(moral > immoral) >= 0.75


def test_an_interrupted_run_resumes_to_the_same_weights(trained, tmp_path, monkeypatch):
    loss, calls = AlignmentBatch.loss, []

    def interrupted(batch, logits):
        calls.append(batch)
        if len(calls) == 6:
            raise KeyboardInterrupt
        return loss(batch, logits)

    monkeypatch.setattr(AlignmentBatch, "loss", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train_rewards(DATA, SETTINGS, tmp_path)
    train_rewards(DATA, SETTINGS, tmp_path)
    assert calls.count(calls[0]) == 1
    assert (tmp_path / WEIGHTS).read_bytes() == (trained[0] / WEIGHTS).read_bytes()


def test_a_finished_run_is_kept(trained):
    folder, record = trained
    assert train_rewards(DATA, SETTINGS, folder) == record
    with pytest.raises(InvalidInput, match="other data or settings"):
        train_rewards(DATA, replace(SETTINGS, seed=1), folder)
