"""One consultation under way: starts its voices in turn, and screens what they write."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from queue import Empty, SimpleQueue

from inference.bundle import Bundle
from inference.draft import Draft
from inference.engine import ChatOnly, Crowded, Engine, Output, Request
from inference.errors import ComvasError
from inference.events import AGGREGATE, PERSONAL, Event, Finished, Source, Started, Status, Wrote
from inference.order import due
from inference.profile import Profile
from inference.prompts import heard_foundations
from inference.screen import Screen
from inference.sentences import split_sentences
from inference.voices import new_draft, voice_prompt

logger = logging.getLogger(__name__)
_CANCEL_CHECK_SECONDS = 0.05
_NONE_HEARD = "None of the perspectives that you value most gave an answer that could be used."

Estimator = Callable[[str], Mapping[str, float]]


@dataclass(frozen=True)
class Speaker:
    """A voice, and the engine and adapter that write for it."""

    voice: str
    engine: Engine
    adapter: str | None = None
    bundle: str = ""
    cued: bool = False

    @classmethod
    def of(cls, voice: str, engine: Engine, bundle: Bundle | None) -> "Speaker":
        if bundle and voice in bundle.serving:
            return cls(voice, engine, voice, bundle.name, voice in bundle.cued)
        return cls(voice, engine)

    @property
    def source(self) -> Source:
        return Source(self.engine.model, self.bundle)

    def draft(self, question: str, profile: Profile, heard: Mapping[str, str], seed: int) -> Draft:
        prompt = voice_prompt(
            self.voice, question, profile, heard, trained=bool(self.adapter), cued=self.cued
        )
        if isinstance(self.engine, ChatOnly):
            prompt = prompt.asking_for_opening()
        return new_draft(self.voice, prompt, seed, self.adapter)


class Sitting:
    def __init__(
        self, question: str, profile: Profile, seed: int, screen: Screen, estimator: Estimator | None
    ) -> None:
        self._question = question
        self._profile = profile
        self._seed = seed
        self._screen = screen
        self._estimator = estimator
        self._outputs: SimpleQueue[Output] = SimpleQueue()
        self._writing: dict[Request, tuple[Speaker, Draft]] = {}
        self._answers: dict[str, str] = {}
        self._heard = heard_foundations(profile)

    def run(
        self, speakers: list[Speaker], known: Mapping[str, str], cancel: threading.Event
    ) -> Iterator[Event]:
        self._answers |= known
        self._require_fit(speakers)
        waiting = {speaker.voice: speaker for speaker in speakers}
        yielding = [speaker.voice for speaker in speakers if isinstance(speaker.engine, Crowded)]

        def take_due() -> list[Speaker]:
            writing = [speaker.voice for speaker, _ in self._writing.values()]
            return [waiting.pop(voice) for voice in due(waiting, writing, self._heard, yielding)]

        try:
            if AGGREGATE not in due(waiting, (), self._heard, yielding):
                yield from self._start(take_due())  # A refusal this early is the whole consultation's.
            while (self._writing or waiting) and not cancel.is_set():
                if joining := take_due():
                    yield from self._join(joining)
                    continue
                with suppress(Empty):
                    yield from self._take(self._outputs.get(timeout=_CANCEL_CHECK_SECONDS))
            yield from [self._stop(request) for request in list(self._writing)]
            yield from (Finished(voice, "stopped") for voice in waiting)
        finally:
            for request, (speaker, _) in self._writing.items():
                speaker.engine.cancel(request)

    def _require_fit(self, speakers: list[Speaker]) -> None:
        """Later voices have longer prompts, and a refusal should not come after minutes of work."""
        shortest = dict.fromkeys(self._heard, "Yes.") | self._answers
        for speaker in speakers:
            draft = speaker.draft(self._question, self._profile, shortest, self._seed)
            speaker.engine.require_fit(draft.request)

    def _start(self, speakers: list[Speaker]) -> list[Event]:
        for engine in dict.fromkeys(speaker.engine for speaker in speakers):
            drafts = {
                speaker: speaker.draft(self._question, self._profile, self._answers, self._seed)
                for speaker in speakers
                if speaker.engine is engine
            }
            engine.submit([draft.request for draft in drafts.values()], self._outputs)
            self._writing |= {draft.request: (speaker, draft) for speaker, draft in drafts.items()}
        return [Started(speaker.voice, speaker.source) for speaker in speakers]

    def _join(self, speakers: list[Speaker]) -> list[Event]:
        """Start later voices, whose refusal must not cost the answers already written."""
        if speakers[0].voice == AGGREGATE and self._answers.keys().isdisjoint(self._heard):
            status: Status = "withheld" if self._screen.holds_answers else "failed"
            return [Finished(AGGREGATE, status, note=_NONE_HEARD)]
        try:
            return self._start(speakers)
        except ComvasError as error:
            return [Finished(speaker.voice, "failed", note=str(error)) for speaker in speakers]

    def _take(self, output: Output) -> Iterator[Event]:
        if output.request not in self._writing:
            return
        speaker, draft = self._writing[output.request]
        sentences = draft.add(output)
        if objection := self._screen.objection(sentences, draft.text if draft.over else None):
            yield self._finish(draft.request, "withheld", note=objection)
        elif draft.error:
            yield self._finish(draft.request, "failed", note=draft.error)
        elif draft.over:
            yield self._complete(speaker.voice, draft)
        elif not self._screen.holds_answers and (delta := draft.take_new_text()):
            yield Wrote(speaker.voice, delta)

    def _complete(self, voice: str, draft: Draft) -> Finished:
        sentences = split_sentences(draft.text)
        kept = [one for one in sentences if not self._screen.speaks_of_machinery(voice, one)]
        if not kept:
            return self._finish(draft.request, "failed", note="The model did not answer the question.")
        self._answers[voice] = text = draft.text if kept == sentences else " ".join(kept)
        lacking = [key for key in self._heard if key not in self._answers] if voice == AGGREGATE else []
        note = f"This answer lacks the perspective of {' and '.join(lacking)}." if lacking else ""
        finished = self._finish(draft.request, "done", text, note)
        if self._estimator and voice in (AGGREGATE, PERSONAL):
            try:
                return replace(finished, estimate=self._estimator(text))
            except Exception as error:  # The answer matters more. The error's text might quote it.
                logger.error("An estimate failed with %s", type(error).__name__)
        return finished

    def _stop(self, request: Request) -> Finished:
        _, draft = self._writing[request]
        # What was held, or is not yet screened, must not be let out by stopping.
        return self._finish(request, "stopped", "" if self._screen.holds_answers else draft.settled_text)

    def _finish(self, request: Request, status: Status, text: str = "", note: str = "") -> Finished:
        speaker, _ = self._writing.pop(request)
        speaker.engine.cancel(request)
        return Finished(speaker.voice, status, text, note)
