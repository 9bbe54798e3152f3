"""Watches stage two on held-out questions: keeps the best fluent adapter, and stops when fluency decays."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from matplotlib.figure import Figure
from transformers import TrainerCallback

from inference.prompts import plain_prompt
from inference.voices import new_draft
from training.agents.fluency import Fluency, measure_fluency
from training.agents.policy import sample
from training.base_model import BaseModel
from training.records import Record, append_records, read_records

Reward = Callable[[Sequence[str]], list[float]]


class Monitor(TrainerCallback):
    def __init__(
        self, base: BaseModel, voice: str, questions: Sequence[str], reward: Reward, passes: int, folder: Path
    ) -> None:
        self._base = base
        self._voice = voice
        self._questions = questions
        self._reward = reward
        self._passes = passes
        self._folder = folder

    @property
    def curve(self) -> list[Record]:
        return read_records(self._folder / "curve.jsonl")

    def best(self) -> Record:
        return max((point for point in self.curve if point["fluent"]), key=lambda point: point["reward"])

    def on_train_begin(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        self.on_save(args, state, control, **parts)

    def on_save(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        step = state.global_step // self._passes
        with args.main_process_first(local=False):
            if state.is_world_process_zero and all(point["step"] != step for point in self.curve):
                self._check(parts["model"], step)
        control.should_training_stop |= not self.curve[-1]["fluent"]

    def plot(self) -> None:
        curve, figure = self.curve, Figure(figsize=(8, 3), layout="constrained")
        titles = {"reward": "Held-out reward", "surprise": "Surprise (nats a token)"}
        for axes, (name, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
            axes.plot([point["step"] for point in curve], [point[name] for point in curve], marker="o")
            axes.set(title=title, xlabel=f"GRPO step, {self._voice}")
        figure.savefig(self._folder / "curve.png")

    def _check(self, model: Any, step: int) -> None:
        model.eval()
        drafts = [new_draft(self._voice, plain_prompt(question), 0) for question in self._questions]
        with torch.random.fork_rng():
            torch.manual_seed(0)
            sample(model, self._base.tokenizer, drafts)
        answers = [draft.text for draft in drafts]
        fluency = measure_fluency(model, self._base.tokenizer, drafts)
        model.train()
        curve, rewards = self.curve, self._reward(answers)
        fluent = not curve or not fluency.decayed_from(Fluency(curve[0]["surprise"], curve[0]["broken"]))
        if not curve or (fluent and fmean(rewards) > self.best()["reward"]):
            self._base.save_adapter(model, self._folder)
        point = {"step": step, "reward": fmean(rewards), **asdict(fluency), "fluent": fluent}
        append_records(self._folder / "curve.jsonl", [point | {"answers": answers, "rewards": rewards}])
