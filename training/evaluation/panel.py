"""A council's answers, each written once and then read from a file."""

import hashlib
import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from inference.council import Council
from inference.draft import write_all
from inference.engine import Prompt
from inference.errors import InvalidInput, ModelUnavailable
from inference.events import AGGREGATE, BASE, Finished
from inference.profile import Profile
from inference.prompts import heard_foundations
from inference.voices import new_draft
from training.evaluation.faults import watched
from training.records import append_records, read_records


class AnswerCache:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        try:
            self.texts: dict[str, str] = {record["key"]: record["text"] for record in read_records(path)}
        except (ValueError, KeyError, TypeError):
            raise InvalidInput(f"{path} is damaged. Delete it, or choose another folder.") from None

    def add(self, key: str, text: str) -> None:
        with self._lock:
            append_records(self._path, [{"key": key, "text": text}])
            self.texts[key] = text


class Panel:
    """Answers are kept by model, adapter, prompt and settings, so a change to any is never missed."""

    def __init__(self, council: Council, cache: AnswerCache, seed: int) -> None:
        self._council = council
        self._cache = cache
        self._seed = seed

    def voices(self, question: str, voices: Collection[str]) -> dict[str, str]:
        """For the voices that take no notice of the profile: the agents and the base model."""
        return self._consult(question, Profile.equal(), voices, {})

    def merge(self, question: str, profile: Profile, agents: Mapping[str, str]) -> str:
        known = {key: agents[key] for key in heard_foundations(profile) if agents[key]}
        return self._consult(question, profile, [AGGREGATE], known)[AGGREGATE] if known else ""

    def complete(self, prompts: Sequence[Prompt], voice: str = BASE, adapter: str | None = None) -> list[str]:
        """Answers to prompts of our own, unscreened, under the voice's length limit."""
        keys = [self._key(voice, prompt, adapter) for prompt in prompts]
        due = {
            new_draft(voice, prompt, self._seed, adapter): key
            for key, prompt in zip(keys, prompts, strict=True)
            if key not in self._cache.texts
        }
        for draft in write_all(self._council.engine, list(due)):
            self._cache.add(due[draft], draft.text)
        return [self._cache.texts[key] for key in keys]

    def _consult(
        self, question: str, profile: Profile, voices: Collection[str], known: Mapping[str, str]
    ) -> dict[str, str]:
        posed = self._council.posed(question)
        drafts = {one: self._council.speaker(one).draft(posed, profile, known, self._seed) for one in voices}
        keys = {voice: self._key(voice, draft.request.prompt) for voice, draft in drafts.items()}
        if due := [voice for voice in voices if keys[voice] not in self._cache.texts]:
            for event in self._answers(question, profile, due, known):
                self._cache.add(keys[event.voice], event.text)
        return {voice: self._cache.texts[key] for voice, key in keys.items()}

    def _answers(
        self, question: str, profile: Profile, voices: Collection[str], known: Mapping[str, str]
    ) -> Iterator[Finished]:
        """A model's miss is an answer with no text. An engine's fault is raised, so that it is not kept."""
        served = self._council
        engine = watched(served.engine)
        # No measure needs an estimate.
        council = Council(engine, served.bundle, served.guard, is_tempting=served.is_tempting)
        for event in council.consult(question, profile, seed=self._seed, voices=voices, known=known):
            if engine.faults:
                raise ModelUnavailable(f"{engine.faults[0]} Run the command again to go on.")
            if isinstance(event, Finished):
                yield event

    def _key(self, voice: str, prompt: Prompt, adapter: str | None = None) -> str:
        request = new_draft(voice, prompt, self._seed, adapter).request
        return hashlib.sha256(repr((self._council.speaker(voice).source, request)).encode()).hexdigest()[:24]
