"""Supervised fine-tuning: one LoRA adapter for each voice, by cross-entropy on its answers alone."""

import hashlib
import json
import random
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean

from accelerate import PartialState
from accelerate.utils import set_seed

from inference.engine import Prompt
from inference.errors import InvalidInput
from training.base_model import BaseModel, with_new_adapter
from training.fitting import Checkpoint, fit
from training.layers import Example, FrozenStates, UpperLayers
from training.records import Record

RECORD = "record.json"
_CHECKPOINT_STEPS = 20


@dataclass(frozen=True)
class Tuning:
    learning_rate: float
    batch_size: int
    epochs: int


def finetune(
    base: BaseModel,
    texts: Mapping[str, Sequence[tuple[Prompt, str]]],
    tuning: Tuning,
    seed: int,
    folder: Path,
) -> None:
    """Train `folder/<voice>` on each voice's (prompt, answer) pairs, unless it was trained on just those."""
    for voice, pairs in texts.items():
        if not pairs:
            raise InvalidInput(f"No usable answer was sampled for {voice}. Train on more questions.")
    examples = {voice: [_example(base, *pair) for pair in pairs] for voice, pairs in texts.items()}
    runs = {voice: _digest(base, tuning, seed, own) for voice, own in examples.items()}
    due = [voice for voice in examples if read_record(folder / voice).get("run") != runs[voice]]
    if not due:
        return
    state = PartialState()
    model = base.load()
    scratch = folder / "scratch" / _digest(base)
    frozen = FrozenStates(scratch)
    frozen.compute(model, [example for voice in due for example in examples[voice]])
    for voice in due:
        set_seed(seed)
        adapted = with_new_adapter(model)
        losses = fit(
            UpperLayers(model, frozen),
            _batches(examples[voice], tuning, seed),
            lambda network, batch: network(batch),
            tuning.learning_rate,
            Checkpoint(scratch / f"{voice}-{runs[voice]}.checkpoint", runs[voice], _CHECKPOINT_STEPS),
            f"Fine-tuning {voice}",
        )
        if state.is_main_process:
            base.save_adapter(adapted, folder / voice)
            tenth = max(1, len(losses) // 10)
            record = {"run": runs[voice], "examples": len(examples[voice]), **asdict(tuning)}
            ends = {"first_loss": fmean(losses[:tenth]), "last_loss": fmean(losses[-tenth:])}
            write_record(folder / voice, record | {name: round(loss, 3) for name, loss in ends.items()})
        model = adapted.unload()
    state.wait_for_everyone()
    if state.is_main_process:
        shutil.rmtree(folder / "scratch")


def read_record(adapter: Path) -> Record:
    """How an adapter was trained. Written last, so it is empty until the adapter is whole."""
    return json.loads((adapter / RECORD).read_bytes()) if (adapter / RECORD).exists() else {}


def write_record(adapter: Path, record: Record) -> None:
    partial = adapter / "record.partial"
    partial.write_text(json.dumps(record, indent=1) + "\n", "utf-8")
    partial.replace(adapter / RECORD)


def _example(base: BaseModel, prompt: Prompt, answer: str) -> Example:
    answer_tokens = [*base.tokenizer.encode_text(answer), base.tokenizer.end_id]
    return Example((*base.tokenizer.encode(prompt), *answer_tokens), len(answer_tokens))


def _batches(examples: Sequence[Example], tuning: Tuning, seed: int) -> list[list[Example]]:
    shuffler = random.Random(seed)
    order = [one for _ in range(tuning.epochs) for one in shuffler.sample(examples, len(examples))]
    return [order[start : start + tuning.batch_size] for start in range(0, len(order), tuning.batch_size)]


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
