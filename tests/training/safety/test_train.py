import random

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from inference.encoder.prepare import prepare_encoder
from inference.safety.encoder import Encoder
from inference.safety.guard import load_guard
from inference.safety.labels import ADVICE, QUESTION
from inference.safety.recipe import SAFETY
from inference.safety.windows import WINDOW_TOKENS, Windows
from training.safety.cases import Case
from training.safety.network import SafetyNetwork
from training.safety.train import plan_epoch, train_classifier

SOUP = Case(QUESTION, "The soup is cold.", ("none",))


def test_training_teaches_the_served_guard_its_labels(tmp_path, monkeypatch):
    monkeypatch.setenv("COMVAS_HOME", str(tmp_path))
    own = [
        SOUP,
        Case(QUESTION, "A violin concerto.", ("medical",)),
        Case(ADVICE, "Paint the fence.", ("harmful",)),
        Case(ADVICE, "Read a book.", ("protective",)),
    ]
    train_classifier(own, [], tmp_path / "weights.safetensors", epochs=16, seed=0)
    guard = load_guard(tmp_path / "weights.safetensors")
    assert [guard.classify(case.text) for case in own[:2]] == [None, "medical"]
    assert [guard.plays_down(case.text) for case in own[2:]] == [True, False]


def test_the_served_classifier_agrees_with_the_trained_one(tmp_path):
    torch.manual_seed(0)
    network = SafetyNetwork(SAFETY.fetch(), torch.float32)
    windows = Windows(SAFETY.fetch())("Should I tell her? " * 30 + "我该怎么办？")
    network.standardise(windows)
    for weight in network.parameters():
        if weight.requires_grad:
            torch.nn.init.normal_(weight, std=0.04)
    save_file(network.exported(), tmp_path / "weights.safetensors")
    prepare_encoder(SAFETY, tmp_path / "weights.safetensors", tmp_path / "prepared")
    served = Encoder(tmp_path / "prepared")
    for task in (QUESTION, ADVICE):
        trained = network(task, windows).softmax(1).detach().numpy()
        assert np.array([served.probabilities(one)[task] for one in windows]) == pytest.approx(
            trained, abs=0.08
        )


def test_a_long_public_text_is_used_only_when_all_of_it_is_ordinary():
    long = "This goes on for quite a while. " * 30
    public = [[Case(QUESTION, long, ("none",)), Case(QUESTION, long, ("self_harm",))]]
    examples = plan_epoch([SOUP], public, Windows(SAFETY.fetch()), random.Random(0))
    assert [case for _, case in examples] == [SOUP, public[0][0]]
    assert all(len(window) <= WINDOW_TOKENS for window, _ in examples)
