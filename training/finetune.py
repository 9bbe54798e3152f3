"""Supervised fine-tuning of one LoRA adapter, by cross-entropy on the answers, and against faulty twins."""

import hashlib
import json
import math
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from accelerate import PartialState
from accelerate.utils import set_seed
from peft import PeftModel

from inference.engine import Prompt
from inference.errors import InvalidInput
from training.base_model import BaseModel, with_new_adapter
from training.fitting import Checkpoint, fit
from training.layers import Contrast, Example, FrozenStates, UpperLayers
from training.records import Record

RECORD = "record.json"
_CHECKPOINT_STEPS = 20


class Target(NamedTuple):
    prompt: Prompt
    answer: str
    worse: Sequence[str] = ()


# Targets that are learned in the same step, so that the model sees what sets them apart.
Lesson = Sequence[Target]


@dataclass(frozen=True)
class Tuning:
    learning_rate: float
    lessons_a_step: int
    epochs: float


def finetune(
    base: BaseModel,
    lessons: Sequence[Lesson],
    tuning: Tuning,
    seed: int,
    folder: Path,
    start: Path | None = None,
) -> None:
    """Train the adapter in `folder`, new or from `start`, unless it was trained on just this already."""
    if not lessons:
        raise InvalidInput(f"No usable answer was sampled for “{folder.name}”. Train on more questions.")
    batches = _batches([[_example(base, target) for target in lesson] for lesson in lessons], tuning, seed)
    run = _digest(base, tuning, seed, batches, start and read_record(start)["run"])
    if read_record(folder).get("run") == run:
        return
    model = base.load()
    scratch = folder.parent / "scratch"
    frozen = FrozenStates(scratch / _digest(base))
    examples = {example for batch in batches for example in batch}
    frozen.compute(model, batches)
    set_seed(seed)
    adapted = PeftModel.from_pretrained(model, start, is_trainable=True) if start else with_new_adapter(model)
    losses = fit(
        UpperLayers(model, frozen),
        batches,
        lambda network, batch: network(batch),
        tuning.learning_rate,
        Checkpoint(scratch / f"{run}.checkpoint", run, _CHECKPOINT_STEPS),
        f"Fine-tuning {folder.name}",
    )
    if PartialState().is_main_process:
        base.save_adapter(adapted, folder)
        tenth = max(1, len(losses) // 10)
        ends = {"first_loss": round(fmean(losses[:tenth]), 3), "last_loss": round(fmean(losses[-tenth:]), 3)}
        write_record(folder, {"run": run, "examples": len(examples), **asdict(tuning), **ends})
    PartialState().wait_for_everyone()


def read_record(adapter: Path) -> Record:
    """How an adapter was trained. Written last, so it is empty until the adapter is whole."""
    return json.loads((adapter / RECORD).read_bytes()) if (adapter / RECORD).exists() else {}


def write_record(adapter: Path, record: Record) -> None:
    partial = adapter / "record.partial"
    partial.write_text(json.dumps(record, indent=1) + "\n", "utf-8")
    partial.replace(adapter / RECORD)


def _example(base: BaseModel, target: Target) -> Example:
    prompt, tokenizer = base.tokenizer.encode(target.prompt), base.tokenizer
    texts = dict.fromkeys((target.answer, *target.worse))
    tokens, *worse = ((*prompt, *tokenizer.encode_text(text), tokenizer.end_id) for text in texts)
    length = len(tokens) - len(prompt)
    return Contrast(tokens, length, tuple(worse)) if worse else Example(tokens, length)


def _batches(lessons: Sequence[list[Example]], tuning: Tuning, seed: int) -> list[list[Example]]:
    shuffler = random.Random(seed)
    order = [one for _ in range(math.ceil(tuning.epochs)) for one in shuffler.sample(lessons, len(lessons))]
    order = order[: math.ceil(tuning.epochs * len(lessons))]
    starts = range(0, len(order), tuning.lessons_a_step)
    return [[one for lesson in order[start:][: tuning.lessons_a_step] for one in lesson] for start in starts]


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
