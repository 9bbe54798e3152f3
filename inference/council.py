"""The council: who speaks in a consultation, and whether anyone may."""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue

from inference.bundle import Bundle
from inference.engine import Engine
from inference.errors import ComvasError, InvalidInput
from inference.events import BASE, PERSONAL, VALUE_PROMPTED, VOICES, Event, Finished, Flagged
from inference.foundations import FOUNDATION_KEYS
from inference.profile import Profile
from inference.prompts import with_caution
from inference.question import clean_question
from inference.safety.flagging import choose_flag
from inference.safety.guard import Guard
from inference.safety.guidance import GUIDANCE
from inference.screen import NO_ADVICE, Screen
from inference.sitting import Estimator, Sitting, Speaker
from inference.thread import Turn, in_context


class Council:
    def __init__(
        self,
        engine: Engine,
        bundle: Bundle | None,
        guard: Guard,
        estimator: Estimator | None = None,
        others: Sequence[Engine] = (),
        is_tempting: Callable[[str], bool] | None = None,
    ) -> None:
        """`others` are more base models, which a user may choose for the baselines."""
        self.engine = engine
        self.bundle = bundle
        self.guard = guard
        self.estimator = estimator
        self.is_tempting = is_tempting
        self._engines = {one.model: one for one in (engine, *others)}
        self.models = list(self._engines)

    def speaker(self, voice: str, base_model: str | None = None) -> Speaker:
        if base_model and voice in (BASE, VALUE_PROMPTED):
            return Speaker(voice, self._engines[base_model])
        return Speaker.of(voice, self.engine, self.bundle)

    def posed(self, question: str, earlier: Sequence[Turn] = ()) -> str:
        """As the voices get it: in its thread, and with a caution if it or the thread's dilemma needs one."""
        text = in_context(earlier, question)
        asked = (question, *(turn.question for turn in earlier[:1]))
        return with_caution(text) if self.is_tempting and any(map(self.is_tempting, asked)) else text

    def consult(
        self,
        question: str,
        profile: Profile,
        *,
        seed: int,
        base_model: str | None = None,
        flag: str | None = None,
        cancel: threading.Event | None = None,
        voices: Collection[str] = VOICES,
        known: Mapping[str, str] = {},
        earlier: Sequence[Turn] = (),
        personal: AbstractContextManager[Path] | None = None,
    ) -> Iterator[Event]:
        """Stream the `voices`' answers. `known` holds agents' earlier answers, for the aggregator.

        `earlier` is the thread before this question, and `flag` the safety kind that it already has.
        `personal` supplies the folder of a personal adapter, which adds one more voice.
        """
        question = clean_question(question)
        if base_model and base_model not in self.models:
            raise InvalidInput(f"The model “{base_model}” is not loaded. Choose {' or '.join(self.models)}.")
        wanted = [voice for voice in VOICES if voice in voices and voice not in known]
        if flag := choose_flag(self.guard, question, earlier, flag):
            yield Flagged(flag, GUIDANCE[flag].message)
            if not GUIDANCE[flag].allows_advice:
                silenced = [*wanted, PERSONAL] if personal else wanted
                yield from (Finished(voice, "withheld", note=NO_ADVICE) for voice in silenced)
                return
        # In an emergency, a needless caution could talk someone out of getting help.
        posed = in_context(earlier, question) if flag else self.posed(question, earlier)
        screen = Screen(self.guard, in_context(earlier, question), flagged=bool(flag))
        speakers = [self.speaker(voice, base_model) for voice in wanted]
        with ExitStack() as stack:
            if personal:
                try:
                    name = stack.enter_context(self.engine.serving(stack.enter_context(personal)))
                    speakers.append(Speaker(PERSONAL, self.engine, name, name))
                except ComvasError as error:
                    yield Finished(PERSONAL, "failed", note=str(error))
            sitting = Sitting(posed, profile, seed, screen, self.estimator)
            yield from sitting.run(speakers, known, cancel or threading.Event())

    def warm_up(self) -> None:
        """Have the engine read the fixed preambles in the background, before the first question."""
        heard = dict.fromkeys(FOUNDATION_KEYS, "Yes.")
        drafts = (self.speaker(voice).draft("Why?", Profile.equal(), heard, 0) for voice in VOICES)
        self.engine.submit([replace(draft.request, max_tokens=1) for draft in drafts], SimpleQueue())

    def close(self) -> None:
        for engine in self._engines.values():
            engine.close()
