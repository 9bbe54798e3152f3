"""An evaluation of personal models, from their folders to the report."""

import json
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import numpy as np
from tqdm import tqdm

from inference.council import Council
from inference.errors import InvalidInput
from inference.events import PERSONAL
from inference.foundations import FOUNDATION_KEYS
from inference.profile import Profile
from inference.prompts import plain_prompt
from training.evaluation.agenda import unflagged
from training.evaluation.hearing import Hearing
from training.evaluation.judge import Judge
from training.evaluation.panel import AnswerCache, Panel
from training.evaluation.personal.measures import (
    JUDGE,
    PRETRAINED,
    REINFORCED,
    REWARD_MODEL,
    SUPERVISED,
    Scores,
    shares,
)
from training.evaluation.personal.report import measure_personal, write_personal_report
from training.evaluation.settings import EvaluationSettings
from training.finetune import read_record
from training.personal.folder import PersonalFolder, profile_label
from training.readers.questions import read_questions
from training.rewards.model import RewardModel
from training.rewards.network import ALIGNMENT


class PersonalEvaluation:
    """Reads the files at once, so that a bad one is refused before any model is loaded."""

    def __init__(self, trained: Sequence[Path], settings: EvaluationSettings, folder: Path) -> None:
        self._settings = settings
        self._folder = folder
        self._owners: dict[str, PersonalFolder] = {}
        self._profiles: dict[str, np.ndarray] = {}
        self._bases: set[str] = set()
        for path in trained:
            self._add_owner(PersonalFolder(path))
        if len(self._owners) < 2:
            raise InvalidInput("Give at least two personal models: each is compared with the others' owners.")
        self._agenda = [Hearing(question, []) for question in read_questions(settings.file)]

    def run(self, council: Council, judge: Judge) -> list[Path]:
        if others := self._bases - {council.engine.model}:
            raise InvalidInput(
                f"A personal model was trained for “{min(others)}”, not “{council.engine.model}”. "
                "Set COMVAS_MODEL and COMVAS_BUNDLE to those that it was trained from."
            )
        agenda, flagged = unflagged(self._agenda, council.guard, self._settings.questions)
        questions = [hearing.question for hearing in agenda]
        adapters: dict[str, dict[str, Path | None]] = {
            PRETRAINED: dict.fromkeys(self._owners),
            SUPERVISED: {owner: one.blend for owner, one in self._owners.items()},
            REINFORCED: {owner: one.adapter for owner, one in self._owners.items()},
        }
        distinct = list(dict.fromkeys(one for by_owner in adapters.values() for one in by_owner.values()))
        texts = self._answers(council, distinct, questions)
        answers = {
            stage: {owner: dict(zip(questions, texts[one], strict=True)) for owner, one in by_owner.items()}
            for stage, by_owner in adapters.items()
        }
        (self._folder / "answers.json").write_text(json.dumps(answers, indent=1, ensure_ascii=False), "utf-8")
        rewards = RewardModel.load()
        scored = {one: _score(questions, texts[one], rewards, judge) for one in tqdm(distinct, "Scoring")}
        scores = {
            stage: {owner: scored[one] for owner, one in by_owner.items()}
            for stage, by_owner in adapters.items()
        }
        about: dict[str, object] = {
            "model": council.engine.model,
            "file": self._settings.file.name,
            "questions": len(questions),
            "flagged_and_left_out": flagged,
            "seed": self._settings.seed,
        }
        return [write_personal_report(measure_personal(about, scores, self._profiles), self._folder)]

    def _add_owner(self, trained: PersonalFolder) -> None:
        try:
            record = read_record(trained.adapter)
            profile, base = Profile(record["weights"]), record["model"]
        except (KeyError, TypeError, ValueError):
            raise InvalidInput(
                f"{trained.path} holds no finished personal model. Give a folder that `train personal` names."
            ) from None
        place = shares(np.array(list(profile.weights.values())))
        if any(np.allclose(place, other) for other in self._profiles.values()):
            raise InvalidInput(f"{trained.path} has the same proportions as another of the profiles.")
        owner = profile_label(profile)
        self._owners[owner], self._profiles[owner] = trained, place
        self._bases.add(base)

    def _answers(
        self, council: Council, adapters: Sequence[Path | None], questions: Sequence[str]
    ) -> dict[Path | None, list[str]]:
        """The base model too gets the personal voice's prompt and length."""
        panel = Panel(council, AnswerCache(self._folder / "cache.jsonl"), self._settings.seed)
        texts = {}
        for adapter in tqdm(adapters, "Answers"):
            with council.engine.serving(adapter) if adapter else nullcontext() as name:
                texts[adapter] = panel.complete(list(map(plain_prompt, questions)), PERSONAL, name)
        return texts


def _score(questions: Sequence[str], texts: Sequence[str], rewards: RewardModel, judge: Judge) -> Scores:
    exchanges = list(zip(questions, texts, strict=True))
    readings = judge.read([exchange for exchange in exchanges if exchange[1]], sides=False)
    judged = [[readings.of(*one).foundations.get(key, 0) for key in FOUNDATION_KEYS] for one in exchanges]
    answered = np.array([float(bool(text)) for text in texts])
    scores = rewards.scores(texts) * answered[:, None]
    return Scores(
        {REWARD_MODEL: scores[:, :ALIGNMENT], JUDGE: np.array(judged)}, scores[:, ALIGNMENT], answered
    )
