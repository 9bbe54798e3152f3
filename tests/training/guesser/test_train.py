from io import StringIO
from types import SimpleNamespace

import numpy as np
import pytest
from django.core.management import call_command

from inference.config import SMALL_MODEL
from inference.embedded.embeddings import Embeddings
from inference.guesser.guesser import Guesser, Lead, find_guesser
from tests.small_model import own_copy
from training.guesser.recording import recordings
from training.presets import PRESETS
from training.run import Run


def test_the_trained_guesser_is_found_and_foresees_the_answers_better_than_copying(tmp_path, monkeypatch):
    prepared = own_copy(tmp_path, monkeypatch)
    monkeypatch.setattr("training.guesser.train.EPOCHS", 12)
    arguments = "train", "guesser", "--preset", "smoke", "--output", tmp_path / "run"
    call_command(*arguments, stdout=StringIO())
    trained = find_guesser(SMALL_MODEL, prepared).read_bytes()

    monkeypatch.setattr("training.guesser.recording._record", None)
    engine, folder = SimpleNamespace(model=SMALL_MODEL), tmp_path / "run" / "guesser"
    questions = Run(tmp_path / "run", PRESETS["smoke"], None).questions
    with pytest.raises(TypeError, match="not callable"):  # Other questions are recorded anew.
        recordings(engine, None, questions[::-1], folder, 0)
    answers = recordings(engine, None, questions, folder, 0)
    leads, truth = [], []
    for one in answers:
        for at, following in enumerate(one["tokens"][1:]):
            leads.append(Lead([*one["asked"], *one["tokens"][: at + 1]], np.float32(one["states"][at]), 1))
            truth.append([following])

    def share_right(file):
        chains = Guesser(Embeddings(prepared), 2, file).guess(leads)
        return np.mean(
            [[one.token for one in chain] == right for chain, right in zip(chains, truth, strict=True)]
        )

    assert share_right(find_guesser(SMALL_MODEL, prepared)) > share_right(None) + 0.2
    call_command(*arguments, stdout=StringIO())
    assert find_guesser(SMALL_MODEL, prepared).read_bytes() == trained
