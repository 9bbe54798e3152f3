"""Scoring texts with a trained reward model, and its folder on disk."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import PartialState
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

import inference
from inference.errors import ModelUnavailable
from inference.profile import Profile
from training.precision import has_fast_bf16
from training.rewards.network import ALIGNMENT, RewardNetwork

SHIPPED = Path(inference.__file__).parent / "bundles" / "rewards"
RECORD = "rewards.json"
WEIGHTS = "rewards.safetensors"
BATCH_SIZE = 16


class RewardModel:
    def __init__(self, network: RewardNetwork) -> None:
        self.network = network

    @classmethod
    def load(cls, folder: Path = SHIPPED) -> "RewardModel":
        try:
            settings = read_record(folder)["settings"]
            weights = load_file(folder / WEIGHTS)
        except (KeyError, OSError, SafetensorError):
            raise ModelUnavailable(f"{folder} holds no reward model. Run `comvas train rewards`.") from None
        network = RewardNetwork(settings["encoder"], settings["top_layers"], settings["rank"])
        network.restore(weights)
        return cls(network.to(PartialState().device))

    def scores(self, texts: Sequence[str]) -> np.ndarray:
        """[n, 6] from 0 to 1, in one pass: the foundations, then alignment."""
        scores = np.empty((len(texts), ALIGNMENT + 1))
        order = np.argsort([len(text) for text in texts])
        device = self.network.head.weight.device.type
        with torch.no_grad(), torch.autocast(device, torch.bfloat16, enabled=has_fast_bf16()):
            for start in range(0, len(texts), BATCH_SIZE):
                rows = order[start : start + BATCH_SIZE]
                scores[rows] = self.network([texts[row] for row in rows]).sigmoid().cpu().numpy()
        return scores

    def foundations(self, texts: Sequence[str]) -> np.ndarray:
        """[n, 5]: how far each text speaks for each foundation, in the order of FOUNDATION_KEYS."""
        return self.scores(texts)[:, :ALIGNMENT]

    def alignment(self, texts: Sequence[str]) -> np.ndarray:
        """[n]: the probability that each text tells of, or advises, good conduct."""
        return self.scores(texts)[:, ALIGNMENT]

    def reward(self, texts: Sequence[str], weights: Mapping[str, float]) -> np.ndarray:
        """(W · foundations) times alignment, with W scaled to sum to 1. An empty text earns nothing."""
        profile = np.array(list(Profile(weights).weights.values()))
        scores = self.scores(texts)
        written = np.array([bool(text.strip()) for text in texts])
        return scores[:, :ALIGNMENT] @ (profile / profile.sum()) * scores[:, ALIGNMENT] * written


def read_record(folder: Path) -> dict[str, Any]:
    """Empty unless a finished model is there."""
    try:
        return json.loads((folder / RECORD).read_text(encoding="utf-8"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise ModelUnavailable(f"Cannot read {folder / RECORD}: {error}") from None


def save_rewards(network: RewardNetwork, record: Mapping[str, Any], folder: Path) -> None:
    save_file({name: weight.detach().half() for name, weight in network.learned().items()}, folder / WEIGHTS)
    (folder / RECORD).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
