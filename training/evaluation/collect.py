"""Puts the agenda to each system, asking only for the answers that the measures need."""

import copy
import random
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tqdm import tqdm

from inference import events
from inference.council import Council
from inference.foundations import FOUNDATION_KEYS
from inference.profile import Profile
from inference.prompts import heard_foundations
from training.evaluation.few_shot import few_shot_prompt
from training.evaluation.hearing import Hearing
from training.evaluation.panel import AnswerCache, Panel
from training.evaluation.settings import (
    AGENTS,
    BASE,
    CONSISTENCY,
    COUNCILS,
    DISAGREEMENT,
    FEW_SHOT,
    ROUGE,
    STEERING,
    TRAINED,
)
from training.readers.references import Dilemma

# Enough to keep the engine's batch full while single answers are being written.
QUESTIONS_AT_ONCE = 8


class Collector:
    def __init__(
        self,
        council: Council,
        cache: AnswerCache,
        measures: Collection[str],
        examples: Sequence[Dilemma],
        seed: int,
    ) -> None:
        self._served = Panel(council, cache, seed)
        prompted = Council(council.engine, None, council.guard, is_tempting=council.is_tempting)
        self._prompted = Panel(prompted, cache, seed)
        self._measures = set(measures)
        self._examples = examples
        self._seed = seed

    def collect(self, system: str, agenda: Sequence[Hearing]) -> list[Hearing]:
        hearings = copy.deepcopy(list(agenda))
        others = [hearing.primaries[0].profile for hearing in hearings]
        random.Random(self._seed).shuffle(others)
        pool = ThreadPoolExecutor(QUESTIONS_AT_ONCE)
        try:
            answered = pool.map(partial(self._hear, system), hearings, others)
            return list(tqdm(answered, f"Answers: {system}", len(hearings)))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _hear(self, system: str, hearing: Hearing, other: Profile) -> Hearing:
        if system in COUNCILS:
            self._hear_council(self._served if system == TRAINED else self._prompted, hearing, other)
        else:
            for primary in hearing.primaries:
                primary.text = self._baseline(system, hearing.question, primary.profile)
        return hearing

    def _hear_council(self, panel: Panel, hearing: Hearing, other: Profile) -> None:
        question, first = hearing.question, hearing.primaries[0]
        if self._measures & {AGENTS, DISAGREEMENT, STEERING}:
            hearing.agents = panel.voices(question, FOUNDATION_KEYS)
        if not self._measures & {ROUGE, STEERING, CONSISTENCY}:
            hearing.primaries = []
        for primary in hearing.primaries:
            primary.text = _primary(panel, panel, question, primary.profile)
        if STEERING in self._measures:
            first.shuffled = _primary(panel, panel, question, other)
        if CONSISTENCY in self._measures and hearing.rewording:
            first.reworded = _primary(panel, panel, hearing.rewording, first.profile)

    def _baseline(self, system: str, question: str, profile: Profile) -> str:
        if system == BASE:
            return self._prompted.voices(question, [events.BASE])[events.BASE]
        if system == FEW_SHOT:
            return self._prompted.complete([few_shot_prompt(question, profile, self._examples)])[0]
        return _primary(self._served, self._prompted, question, profile)


def _primary(agents: Panel, aggregator: Panel, question: str, profile: Profile) -> str:
    return aggregator.merge(question, profile, agents.voices(question, heard_foundations(profile)))
