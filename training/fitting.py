"""The seeded, resumable optimisation loop that reward models and adapters share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch
from accelerate import Accelerator
from torch import nn
from tqdm import tqdm
from transformers import get_linear_schedule_with_warmup

from inference.errors import InvalidInput
from training.precision import has_fast_bf16

WARM_UP_SHARE = 0.05
Batch = TypeVar("Batch")


@dataclass(frozen=True)
class Checkpoint:
    """`run` identifies the data and settings, which a resumed run must share."""

    path: Path
    run: str
    every: int


def require_same_run(run: str, found: str | None, folder: Path) -> None:
    if run != found:
        raise InvalidInput(f"{folder} holds a run with other data or settings. Choose another folder.")


def fit(
    network: nn.Module,
    batches: Sequence[Batch],
    loss_of: Callable[[nn.Module, Batch], torch.Tensor],
    learning_rate: float,
    checkpoint: Checkpoint,
    label: str,
) -> list[float]:
    """Train the weights that require gradients. Each process takes one batch a step. Returns the losses."""
    accelerator = Accelerator()
    processes = accelerator.num_processes
    steps = -(-len(batches) // processes)
    network.to(accelerator.device)
    weights = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.AdamW(weights.values(), lr=learning_rate)
    schedule = get_linear_schedule_with_warmup(optimizer, round(WARM_UP_SHARE * steps), steps)
    run, losses = f"{checkpoint.run} on {processes}", []
    if checkpoint.path.exists():
        saved = torch.load(checkpoint.path, map_location="cpu")
        require_same_run(run, saved["run"], checkpoint.path.parent)
        network.load_state_dict(saved["weights"], strict=False)
        optimizer.load_state_dict(saved["optimizer"])
        schedule.load_state_dict(saved["schedule"])
        losses = saved["losses"]
    model = accelerator.prepare(network)
    quiet = not accelerator.is_main_process
    progress = tqdm(
        range(len(losses), steps), label, steps, initial=len(losses), disable=quiet, mininterval=1
    )
    for step in progress:
        batch = batches[(step * processes + accelerator.process_index) % len(batches)]
        with torch.autocast(accelerator.device.type, torch.bfloat16, enabled=has_fast_bf16()):
            loss = loss_of(model, batch)
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        progress.set_postfix(loss=f"{losses[-1]:.3f}", refresh=False)
        if accelerator.is_main_process and (len(losses) % checkpoint.every == 0 or len(losses) == steps):
            state = {"optimizer": optimizer.state_dict(), "schedule": schedule.state_dict()}
            partial = checkpoint.path.with_suffix(".partial")
            torch.save({"run": run, "losses": losses, "weights": weights, **state}, partial)
            partial.replace(checkpoint.path)
    return losses
