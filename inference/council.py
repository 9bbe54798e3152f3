"""The order of work in a consultation.

The agents and both baselines start together. The aggregator starts as soon as the agents that it
listens to have finished, so it waits for no other voice.
"""

import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue

from inference.bundle import Bundle
from inference.draft import Draft
from inference.engine import Engine, Output, Request
from inference.errors import ComvasError, InvalidInput
from inference.events import AGGREGATE, VOICES, Event, Finished, Flagged, Source, Started, Status, Wrote
from inference.foundations import FOUNDATION_KEYS
from inference.profile import Profile
from inference.prompts import heard_foundations
from inference.question import clean_question
from inference.safety.guard import Guard
from inference.safety.guidance import GUIDANCE
from inference.screen import NO_ADVICE, Screen
from inference.sentences import split_sentences
from inference.voices import new_draft, voice_prompt

_CANCEL_CHECK_SECONDS = 0.05


class Council:
    def __init__(self, engine: Engine, bundle: Bundle | None, guard: Guard) -> None:
        self.engine = engine
        self.bundle = bundle
        self.guard = guard
        self.models = [engine.model]

    def source(self, voice: str) -> Source:
        bundle = self.bundle
        return Source(self.engine.model, bundle.name if bundle and voice in bundle.adapters else "")

    def draft(
        self, voice: str, question: str, profile: Profile, heard: Mapping[str, str], seed: int
    ) -> Draft:
        trained = self.source(voice).trained
        prompt = voice_prompt(voice, question, profile, heard, trained=trained)
        return new_draft(voice, prompt, seed, trained=trained)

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
    ) -> Iterator[Event]:
        """Stream the `voices`' answers. `known` holds agents' earlier answers, for the aggregator.

        `flag` is the safety kind that the thread already has.
        """
        question = clean_question(question)
        if base_model and base_model not in self.models:
            raise InvalidInput(f"The model “{base_model}” is not loaded. Choose {' or '.join(self.models)}.")
        wanted = [voice for voice in VOICES if voice in voices and voice not in known]
        found = self.guard.classify(question)
        # An earlier flag stays, but never in place of one that forbids advice.
        if not flag or (found and not GUIDANCE[found].allows_advice):
            flag = found
        if flag:
            yield Flagged(flag, GUIDANCE[flag].message)
            if not GUIDANCE[flag].allows_advice:
                yield from (Finished(voice, "withheld", note=NO_ADVICE) for voice in wanted)
                return
        sitting = _Sitting(self, question, profile, seed, Screen(self.guard, question, flagged=bool(flag)))
        yield from sitting.run(wanted, known, cancel or threading.Event())

    def warm_up(self) -> None:
        """Have the engine read the fixed preambles in the background, before the first question."""
        heard = dict.fromkeys(FOUNDATION_KEYS, "Yes.")
        drafts = (self.draft(voice, "Why?", Profile.equal(), heard, 0) for voice in VOICES)
        self.engine.submit([replace(draft.request, max_tokens=1) for draft in drafts], SimpleQueue())

    def close(self) -> None:
        self.engine.close()


class _Sitting:
    def __init__(self, council: Council, question: str, profile: Profile, seed: int, screen: Screen) -> None:
        self._council = council
        self._question = question
        self._profile = profile
        self._seed = seed
        self._screen = screen
        self._outputs: SimpleQueue[Output] = SimpleQueue()
        self._writing: dict[Request, tuple[str, Draft]] = {}
        self._answers: dict[str, str] = {}
        self._heard = heard_foundations(profile)

    def run(self, voices: list[str], known: Mapping[str, str], cancel: threading.Event) -> Iterator[Event]:
        self._answers |= known
        aggregate_due = AGGREGATE in voices
        try:
            yield from self._start([voice for voice in voices if voice != AGGREGATE])
            while (self._writing or aggregate_due) and not cancel.is_set():
                if aggregate_due and not any(voice in self._heard for voice, _ in self._writing.values()):
                    aggregate_due = False
                    yield from self._start_aggregate()
                    continue
                with suppress(Empty):
                    yield from self._take(self._outputs.get(timeout=_CANCEL_CHECK_SECONDS))
            yield from [self._stop(request) for request in list(self._writing)]
            if aggregate_due:
                yield Finished(AGGREGATE, "stopped")
        finally:
            for request in self._writing:
                self._council.engine.cancel(request)

    def _start(self, voices: list[str]) -> list[Event]:
        drafts = {}
        for voice in voices:
            draft = self._council.draft(voice, self._question, self._profile, self._answers, self._seed)
            drafts[draft.request] = voice, draft
        self._council.engine.submit(list(drafts), self._outputs)
        self._writing |= drafts
        return [Started(voice, self._council.source(voice)) for voice in voices]

    def _start_aggregate(self) -> list[Event]:
        if not any(voice in self._answers for voice in self._heard):
            status: Status = "withheld" if self._screen.holds_answers else "failed"
            note = "None of the perspectives that you value most gave an answer that could be used."
            return [Finished(AGGREGATE, status, note=note)]
        try:
            return self._start([AGGREGATE])
        except ComvasError as error:
            return [Finished(AGGREGATE, "failed", note=str(error))]

    def _take(self, output: Output) -> Iterator[Event]:
        if output.request not in self._writing:
            return
        voice, draft = self._writing[output.request]
        sentences = draft.add(output)
        if objection := self._screen.objection(sentences, draft.text if draft.over else None):
            yield self._finish(draft.request, "withheld", note=objection)
        elif draft.error:
            yield self._finish(draft.request, "failed", note=draft.error)
        elif draft.over:
            yield self._complete(voice, draft)
        elif not self._screen.holds_answers and (delta := draft.take_new_text()):
            yield Wrote(voice, delta)

    def _complete(self, voice: str, draft: Draft) -> Finished:
        sentences = split_sentences(draft.text)
        kept = [one for one in sentences if not self._screen.speaks_of_machinery(voice, one)]
        if not kept:
            return self._finish(draft.request, "failed", note="The model did not answer the question.")
        self._answers[voice] = text = draft.text if kept == sentences else " ".join(kept)
        lacking = [key for key in self._heard if key not in self._answers] if voice == AGGREGATE else []
        note = f"This answer lacks the perspective of {' and '.join(lacking)}." if lacking else ""
        return self._finish(draft.request, "done", text, note)

    def _stop(self, request: Request) -> Finished:
        _, draft = self._writing[request]
        # What was held, or is not yet screened, must not be let out by stopping.
        return self._finish(request, "stopped", "" if self._screen.holds_answers else draft.settled_text)

    def _finish(self, request: Request, status: Status, text: str = "", note: str = "") -> Finished:
        self._council.engine.cancel(request)
        voice, _ = self._writing.pop(request)
        return Finished(voice, status, text, note)
