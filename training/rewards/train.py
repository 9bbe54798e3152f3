"""Train the foundation and alignment classifiers, as one adapter and head on a hub encoder.

Foundations come from Social Chemistry and MFRC, alignment from Moral Stories. The paper trains
five separate classifiers; sharing one encoder pass makes each reward six times cheaper.
Run it with `comvas train rewards`, under `accelerate launch` for several GPUs.
"""

import hashlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from accelerate.utils import set_seed

from training.fitting import Checkpoint, fit, require_same_run
from training.rewards.batches import plan_stages
from training.rewards.checks import held_out_scores
from training.rewards.examples import load_examples
from training.rewards.model import RewardModel, read_record, save_rewards
from training.rewards.network import RewardNetwork
from training.rewards.settings import RewardData, RewardSettings


def train_rewards(data: RewardData, settings: RewardSettings, folder: Path) -> dict[str, Any]:
    """Train into `folder`, or go on from where a run there stopped. Returns the run's record."""
    examples = load_examples(data, settings)
    run = hashlib.sha256(repr((settings, examples)).encode()).hexdigest()
    if record := read_record(folder):
        require_same_run(run, record.get("run"), folder)
        return record
    state = PartialState()
    set_seed(settings.seed)
    network = RewardNetwork(settings.encoder, settings.top_layers, settings.rank)
    folder.mkdir(parents=True, exist_ok=True)
    stages = plan_stages(examples, settings, network.lengths)
    checkpoints = [folder / f"{stage.name}.pt" for stage in stages]
    for stage, checkpoint in zip(stages, checkpoints, strict=True):
        fit(
            network,
            stage.batches,
            lambda model, batch: batch.loss(model(batch.texts)),
            stage.learning_rate,
            Checkpoint(checkpoint, run, settings.checkpoint_steps),
            f"Rewards: {stage.name}",
        )
    record = {
        "run": run,
        "settings": asdict(settings),
        "examples": {name: len(rows) for name, rows in vars(examples).items()},
    }
    if state.is_main_process:
        network.restore(_averaged(checkpoints))
        record["scores"] = held_out_scores(RewardModel(network), examples)
        save_rewards(network, record, folder)
        for checkpoint in checkpoints:
            checkpoint.unlink()
    state.wait_for_everyone()
    return read_record(folder)


def _averaged(checkpoints: list[Path]) -> dict[str, torch.Tensor]:
    """The second stage forgets a little of the first. Halfway between them keeps both."""
    ends = [torch.load(checkpoint, map_location="cpu")["weights"] for checkpoint in checkpoints]
    return {name: torch.stack([end[name] for end in ends]).mean(0) for name in ends[0]}
