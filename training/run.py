"""A training run: its settings, and where its files lie."""

import json
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from inference.adapters import ADAPTER_FILES
from inference.bundle import TRAINABLE_VOICES, write_manifest
from inference.errors import InvalidInput
from inference.events import AGGREGATE
from training.base_model import BaseModel
from training.data import DILEMMAS
from training.finetune import read_record, write_record
from training.presets import Preset
from training.readers.questions import read_questions
from training.records import Record
from training.rewards.model import SHIPPED as SHIPPED_REWARDS
from training.rewards.model import RewardModel
from training.rewards.model import read_record as read_rewards_record


@dataclass(frozen=True)
class Run:
    folder: Path
    preset: Preset
    base: BaseModel
    questions_file: Path = DILEMMAS / "train.jsonl"
    seed: int = 0

    @property
    def text(self) -> Path:
        return self.folder / "text"

    @property
    def supervised(self) -> Path:
        return self.folder / "supervised"

    @property
    def common(self) -> Path:
        """The adapter that learned from all the agents' answers, from which every voice starts."""
        return self.supervised / "common"

    @property
    def contrasted(self) -> Path:
        """The common adapter, after it has also learned from the contrasts."""
        return self.supervised / "contrasted"

    @property
    def reinforced(self) -> Path:
        return self.folder / "reinforced"

    @property
    def rewards(self) -> Path:
        return self.folder / "rewards"

    @property
    def bundle(self) -> Path:
        return self.folder / "bundle"

    @cached_property
    def _frozen(self) -> set[str]:
        return {
            question.casefold()
            for name in ("development", "judge", "reworded", "test")
            for question in read_questions(DILEMMAS / f"{name}.jsonl")
        }

    def is_frozen(self, question: str) -> bool:
        """Whether evaluation uses it, so that training may not."""
        return question.casefold() in self._frozen

    @cached_property
    def questions(self) -> list[str]:
        questions = [one for one in read_questions(self.questions_file) if not self.is_frozen(one)]
        if not questions:
            raise InvalidInput(f"{self.questions_file} holds only evaluation questions.")
        return questions[: self.preset.questions]

    @cached_property
    def reward_model(self) -> RewardModel:
        return RewardModel.load(self.rewards if read_rewards_record(self.rewards) else SHIPPED_REWARDS)

    def begin(self, text: Path | None) -> None:
        """Make the folder, or check that it is this run's. Files in `text` stand in for new samples."""
        identity = {"model": self.base.name, "seed": self.seed}
        if (found := read_record(self.folder)) and found != identity:
            raise InvalidInput(
                f"{self.folder} holds a run of {found.get('model')} with seed {found.get('seed')}. "
                "Choose another folder with --output."
            )
        self.text.mkdir(parents=True, exist_ok=True)
        write_record(self.folder, identity)
        for file in text.glob("*.jsonl") if text else ():
            if not (self.text / file.name).exists():
                shutil.copyfile(file, self.text / file.name)

    def write_bundle(self) -> None:
        """Gather each voice's furthest finished stage."""
        records: dict[str, Record] = {}
        cued = []
        for voice in TRAINABLE_VOICES:
            source = self.supervised / voice
            if not (first := read_record(source)):
                continue
            records[voice] = {"supervised": first}
            if (second := read_record(self.reinforced / voice)).get("start") == first["run"]:
                source = self.reinforced / voice
                records[voice]["reinforced"] = second
            (self.bundle / voice).mkdir(parents=True, exist_ok=True)
            for name in ADAPTER_FILES:
                shutil.copyfile(source / name, self.bundle / voice / name)
            if voice != AGGREGATE and "reinforced" not in records[voice] and self.preset.agent_strength < 1:
                _weaken(self.bundle / voice, self.preset.agent_strength)
                records[voice]["strength"] = self.preset.agent_strength
                cued.append(voice)
        # The hub's cache names a model's folder after its revision.
        revision = None if Path(self.base.name).is_dir() else self.base.folder.name
        shared = {folder.name: read_record(folder) for folder in (self.common, self.contrasted)}
        training = {"seed": self.seed, **shared, **records}
        write_manifest(self.bundle, self.base.name, revision, list(records), training, cued)


def _weaken(adapter: Path, strength: float) -> None:
    file = adapter / ADAPTER_FILES[0]
    settings = json.loads(file.read_bytes())
    settings["lora_alpha"] = round(settings["lora_alpha"] * strength)  # PEFT and vLLM expect a whole number.
    file.write_text(json.dumps(settings, indent=1) + "\n", "utf-8")
