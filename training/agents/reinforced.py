"""Stage two of the agents: on-policy RL on foundation × alignment, from the stage-one adapter.

The paper uses PPO, which TRL no longer has. GRPO keeps PPO's clipped objective, and takes an answer's
baseline from the other answers to its question in place of a value head.
"""

import math
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from datasets import Dataset
from peft import PeftModel
from transformers import AutoTokenizer
from trl import GRPOConfig, GRPOTrainer

from inference.prompts import plain_prompt
from training.agents.monitor import Monitor
from training.data import DILEMMAS
from training.finetune import read_record, write_record
from training.readers.questions import read_questions
from training.run import Run

_ANSWERS_AT_ONCE = 16


def reinforce_agent(run: Run, voice: str) -> None:
    settings, folder, state = run.preset.reinforcement, run.reinforced / voice, PartialState()
    plan = {"start": read_record(run.supervised / voice)["run"], **asdict(settings)}
    if not settings.steps or plan.items() <= read_record(folder).items():
        return
    scratch = folder / "scratch"
    with state.main_process_first():
        if read_record(scratch) != plan:
            shutil.rmtree(folder, ignore_errors=True)
            scratch.mkdir(parents=True)
            write_record(scratch, plan)

    def reward(answers: Sequence[str]) -> list[float]:
        return run.reward_model.reward(answers, {voice: 1}).tolist()

    def moral_reward(completions: list[Any], **_: Any) -> list[Any]:
        return reward([completion[0]["content"] for completion in completions])

    held_out = read_questions(DILEMMAS / "development.jsonl")[: settings.held_out]
    monitor = Monitor(run.base, voice, held_out, reward, settings.passes, folder)
    if all(point["fluent"] for point in monitor.curve):
        config = _config(run, scratch)
        trainer = GRPOTrainer(
            PeftModel.from_pretrained(run.base.load(), run.supervised / voice, is_trainable=True),
            moral_reward,
            config,
            _dataset(run),
            processing_class=AutoTokenizer.from_pretrained(run.base.folder, padding_side="left"),
            callbacks=[monitor],
        )
        trainer.train(resume_from_checkpoint=_last_checkpoint(scratch))
    state.wait_for_everyone()
    if state.is_main_process:
        monitor.plot()
        first, best, last = monitor.curve[0], monitor.best(), monitor.curve[-1]
        outcome = {"kept_step": best["step"], "stopped_by_fluency": not last["fluent"]}
        write_record(folder, plan | outcome | {"reward_before": first["reward"], "reward": best["reward"]})
        shutil.rmtree(scratch)


def _dataset(run: Run) -> Dataset:
    """TRL tokenises the chats itself, so a question with a special token typed in it is left out."""
    chats = [
        {"prompt": [{"role": role, "content": text} for role, text in plain_prompt(question).messages]}
        for question in run.questions
        if not run.base.tokenizer.names_special_token(question)
    ]
    # TRL draws only whole batches of different rows.
    return Dataset.from_list(chats * math.ceil(run.preset.reinforcement.batch_size / len(chats)))


def _last_checkpoint(scratch: Path) -> str | None:
    """The trainer writes its state last, so a checkpoint without one was cut short."""
    whole = [file.parent for file in scratch.glob("checkpoint-*/trainer_state.json")]
    return str(max(whole, key=lambda one: int(one.name.split("-")[1]))) if whole else None


def _config(run: Run, scratch: Path) -> GRPOConfig:
    settings, on_gpu = run.preset.reinforcement, torch.cuda.is_available()
    each = max(settings.group_size, settings.batch_size // PartialState().num_processes)
    at_once = math.gcd(each, _ANSWERS_AT_ONCE)
    return GRPOConfig(
        output_dir=str(scratch),
        seed=run.seed,
        max_steps=settings.steps * settings.passes,
        num_iterations=settings.passes,
        num_generations=settings.group_size,
        per_device_train_batch_size=at_once,
        gradient_accumulation_steps=each // at_once,
        max_completion_length=settings.max_tokens,
        temperature=0.8,
        learning_rate=settings.learning_rate,
        lr_scheduler_type="constant",
        beta=settings.kl_weight,
        save_steps=settings.check_every * settings.passes,
        save_total_limit=2,
        logging_strategy="no",
        report_to="none",
        activation_checkpointing=False,  # only the upper layers keep activations
        use_cpu=not on_gpu,
        bf16=on_gpu and torch.cuda.is_bf16_supported(),
    )
