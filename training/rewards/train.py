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
from accelerate import Accelerator
from accelerate.utils import set_seed
from tqdm import tqdm
from transformers import get_linear_schedule_with_warmup

from inference.errors import InvalidInput
from training.rewards.batches import Stage, plan_stages
from training.rewards.checks import held_out_scores
from training.rewards.examples import load_examples
from training.rewards.model import RewardModel, read_record, save_rewards
from training.rewards.network import RewardNetwork
from training.rewards.precision import has_fast_bf16
from training.rewards.settings import RewardData, RewardSettings

WARM_UP_SHARE = 0.05


def train_rewards(data: RewardData, settings: RewardSettings, folder: Path) -> dict[str, Any]:
    """Train into `folder`, or go on from where a run there stopped. Returns the run's record."""
    examples = load_examples(data, settings)
    run = hashlib.sha256(repr((settings, examples)).encode()).hexdigest()
    if record := read_record(folder):
        _require_same(run, record.get("run"), folder)
        return record
    accelerator = Accelerator()
    set_seed(settings.seed)
    network = RewardNetwork(settings.encoder, settings.top_layers, settings.rank)
    folder.mkdir(parents=True, exist_ok=True)
    stages = plan_stages(examples, settings, network.lengths)
    checkpoints = [folder / f"{stage.name}.pt" for stage in stages]
    model = accelerator.prepare(network)
    for stage, checkpoint in zip(stages, checkpoints, strict=True):
        _fit(model, stage, settings.checkpoint_steps, accelerator, checkpoint, run)
    record = {
        "run": run,
        "settings": asdict(settings),
        "examples": {name: len(rows) for name, rows in vars(examples).items()},
    }
    if accelerator.is_main_process:
        network.restore(_averaged(checkpoints))
        record["scores"] = held_out_scores(RewardModel(network), examples)
        save_rewards(network, record, folder)
        for checkpoint in checkpoints:
            checkpoint.unlink()
    accelerator.wait_for_everyone()
    return read_record(folder)


def _averaged(checkpoints: list[Path]) -> dict[str, torch.Tensor]:
    """The second stage forgets a little of the first. Halfway between them keeps both."""
    ends = [torch.load(checkpoint, map_location="cpu")["weights"] for checkpoint in checkpoints]
    return {name: torch.stack([end[name] for end in ends]).mean(0) for name in ends[0]}


def _require_same(run: str, found: str | None, folder: Path) -> None:
    if run != found:
        raise InvalidInput(f"{folder} holds a run with other data or settings. Choose another folder.")


def _fit(
    model: torch.nn.Module,
    stage: Stage,
    checkpoint_steps: int,
    accelerator: Accelerator,
    checkpoint: Path,
    run: str,
) -> None:
    batches, processes = stage.batches, accelerator.num_processes
    steps = -(-len(batches) // processes)
    network = accelerator.unwrap_model(model)
    weights = network.learned()
    optimizer = torch.optim.AdamW(weights.values(), lr=stage.learning_rate)
    schedule = get_linear_schedule_with_warmup(optimizer, round(WARM_UP_SHARE * steps), steps)
    run, done = f"{run} on {processes}", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu")
        _require_same(run, saved["run"], checkpoint.parent)
        network.restore(saved["weights"])
        optimizer.load_state_dict(saved["optimizer"])
        schedule.load_state_dict(saved["schedule"])
        done = saved["done"]
    quiet = not accelerator.is_main_process
    progress = tqdm(
        range(done, steps), f"Rewards: {stage.name}", steps, initial=done, disable=quiet, mininterval=1
    )
    for step in progress:
        batch = batches[(step * processes + accelerator.process_index) % len(batches)]
        with torch.autocast(accelerator.device.type, torch.bfloat16, enabled=has_fast_bf16()):
            loss = batch.loss(model(batch.texts))
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        progress.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
        done = step + 1
        if accelerator.is_main_process and (done % checkpoint_steps == 0 or done == steps):
            state = {"optimizer": optimizer.state_dict(), "schedule": schedule.state_dict()}
            partial = checkpoint.with_suffix(".partial")
            torch.save({"run": run, "done": done, "weights": weights, **state}, partial)
            partial.replace(checkpoint)
