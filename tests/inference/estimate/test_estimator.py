"""The served estimate against the torch reward model, on model-written advice."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from inference.foundations import FOUNDATION_KEYS
from tests.training.rewards.test_model import ADVICE
from training.rewards.model import RewardModel


def test_it_reads_like_the_torch_model_at_every_length(estimator):
    texts = [*ADVICE, "", "Café 🌱 <b>vows</b>", " ".join(ADVICE), " ".join(ADVICE * 5)]
    served = [[estimator(text)[key] for key in FOUNDATION_KEYS] for text in texts]
    network = RewardModel.load().network.requires_grad_(False)
    expected = [network([text]).sigmoid()[0, : len(FOUNDATION_KEYS)].tolist() for text in texts]
    errors = np.abs(np.subtract(served, expected))
    assert errors.mean() < 0.015
    assert errors.max() < 0.06


def test_threads_get_the_readings_that_one_caller_would(estimator):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(estimator, ADVICE * 2)) == [estimator(text) for text in ADVICE] * 2


def test_once_prepared_it_loads_without_the_hub_or_torch(estimator):
    program = (
        f"import sys; from inference.estimate import load_estimator; read = load_estimator()({ADVICE[2]!r});"
        "print(max(read, key=read.get), {'torch', 'transformers', 'huggingface_hub'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert result.stdout.strip() == "loyalty set()"
