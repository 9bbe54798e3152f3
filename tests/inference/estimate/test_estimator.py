"""The served estimate against the torch reward model, on model-written advice."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from inference.estimate import load_estimator
from inference.foundations import FOUNDATION_KEYS
from tests.small_model import share_models
from tests.training.rewards.test_model import ADVICE
from training.rewards.model import RewardModel


@pytest.fixture(scope="module")
def estimate(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COMVAS_HOME", str(share_models(tmp_path_factory.mktemp("home"))))
        yield load_estimator()


def test_it_reads_like_the_torch_model_at_every_length(estimate):
    texts = [*ADVICE, "", "Café 🌱 <b>vows</b>", " ".join(ADVICE), " ".join(ADVICE * 5)]
    served = [[estimate(text)[key] for key in FOUNDATION_KEYS] for text in texts]
    network = RewardModel.load().network.requires_grad_(False)
    expected = [network([text]).sigmoid()[0, : len(FOUNDATION_KEYS)].tolist() for text in texts]
    errors = np.abs(np.subtract(served, expected))
    assert errors.mean() < 0.015
    assert errors.max() < 0.06


def test_threads_get_the_readings_that_one_caller_would(estimate):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(estimate, ADVICE * 2)) == [estimate(text) for text in ADVICE] * 2


def test_once_prepared_it_loads_without_the_hub_or_torch(estimate):
    program = (
        f"import sys; from inference.estimate import load_estimator; read = load_estimator()({ADVICE[2]!r});"
        "print(max(read, key=read.get), {'torch', 'transformers', 'huggingface_hub'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert result.stdout.strip() == "loyalty set()"
