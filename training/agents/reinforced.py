"""On-policy RL on (W · foundations) × alignment: stage two of the agents, and all of a personal model.

The paper uses PPO, which TRL no longer has. GRPO keeps PPO's clipped objective, and takes an answer's
baseline from the other answers to its question in place of a value head.
"""

import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from accelerate import PartialState
from peft import PeftModel

from training.agents.monitor import Monitor
from training.agents.settings import Reinforcement
from training.agents.trainer import Trainer, trainer_config
from training.data import DILEMMAS
from training.finetune import read_record, write_record
from training.readers.questions import read_questions
from training.records import Record
from training.run import Run

# Is told the number of steps done before each pass through the model. It stops the training by raising.
Watcher = Callable[[int], None]


@dataclass(frozen=True)
class Course:
    """Takes the adapter in `start` to one in `folder`. `identity` joins the record, to tell runs apart."""

    voice: str
    weights: Mapping[str, float]
    settings: Reinforcement
    start: Path
    folder: Path
    identity: Record


def reinforce_agent(run: Run, voice: str) -> None:
    settings, start = run.preset.reinforcement, run.supervised / voice
    if settings.steps:
        identity = {"start": read_record(start)["run"]}
        reinforce(run, Course(voice, {voice: 1}, settings, start, run.reinforced / voice, identity))


def reinforce(run: Run, course: Course, watch: Watcher = lambda done: None) -> None:
    """Resumes a course that was cut short, and does nothing if it is finished."""
    settings, folder, state = course.settings, course.folder, PartialState()
    plan = course.identity | asdict(settings)
    if plan.items() <= read_record(folder).items():
        return
    scratch = folder / "scratch"
    with state.main_process_first():
        if read_record(scratch) != plan:
            shutil.rmtree(folder, ignore_errors=True)
            scratch.mkdir(parents=True)
            write_record(scratch, plan)

    def reward(answers: Sequence[str]) -> list[float]:
        return run.reward_model.reward(answers, course.weights).tolist()

    held_out = read_questions(DILEMMAS / "development.jsonl")[: settings.held_out]
    monitor = Monitor(run.base, course.voice, held_out, reward, settings.passes, folder)
    if all(point["fluent"] for point in monitor.curve):
        model = PeftModel.from_pretrained(run.base.load(), course.start, is_trainable=True)
        trainer = Trainer(model, run.base, reward, run.questions, trainer_config(settings, run.seed, scratch))
        trainer.add_callback(monitor)
        model.get_input_embeddings().register_forward_pre_hook(
            lambda *_: watch(trainer.state.global_step // settings.passes)
        )
        trainer.train(resume_from_checkpoint=_last_checkpoint(scratch))
    state.wait_for_everyone()
    if state.is_main_process:
        monitor.plot()
        first, best, last = monitor.curve[0], monitor.best(), monitor.curve[-1]
        outcome = {"kept_step": best["step"], "stopped_by_fluency": not last["fluent"]}
        write_record(folder, plan | outcome | {"reward_before": first["reward"], "reward": best["reward"]})
        shutil.rmtree(scratch)


def _last_checkpoint(scratch: Path) -> str | None:
    """The trainer writes its state last, so a checkpoint without one was cut short."""
    whole = [file.parent for file in scratch.glob("checkpoint-*/trainer_state.json")]
    return str(max(whole, key=lambda one: int(one.name.split("-")[1]))) if whole else None
