"""A council's answers, each written once and then read from a file."""

import hashlib
import threading
from collections.abc import Collection, Mapping
from pathlib import Path

from inference.council import Council
from inference.draft import write_all
from inference.engine import Prompt
from inference.errors import InvalidInput, ModelUnavailable
from inference.events import AGGREGATE, BASE, Finished
from inference.profile import Profile
from inference.prompts import heard_foundations
from inference.voices import new_draft, voice_prompt
from training.records import append_records, read_records

# How the council's notes begin when the model wrote nothing usable. Other failures are the engine's.
_MODELS_FAULT = "The model did not"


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

    def complete(self, prompt: Prompt) -> str:
        """The base model's answer to a prompt of our own, under the council's length limit."""
        key = self._key(BASE, prompt)
        if key not in self._cache.texts:
            (draft,) = write_all(self._council.engine, [new_draft(BASE, prompt, self._seed)])
            self._cache.add(key, draft.text)
        return self._cache.texts[key]

    def _consult(
        self, question: str, profile: Profile, voices: Collection[str], known: Mapping[str, str]
    ) -> dict[str, str]:
        keys = {}
        for voice in voices:
            trained = self._council.speaker(voice).source.trained
            keys[voice] = self._key(voice, voice_prompt(voice, question, profile, known, trained=trained))
        if due := [voice for voice in voices if keys[voice] not in self._cache.texts]:
            for event in self._council.consult(question, profile, seed=self._seed, voices=due, known=known):
                if isinstance(event, Finished):
                    self._keep(keys[event.voice], event)
        return {voice: self._cache.texts[key] for voice, key in keys.items()}

    def _keep(self, key: str, event: Finished) -> None:
        if event.status == "failed" and not event.note.startswith(_MODELS_FAULT):
            raise ModelUnavailable(f"{event.note} Run the command again to go on.")
        self._cache.add(key, event.text)

    def _key(self, voice: str, prompt: Prompt) -> str:
        request = new_draft(voice, prompt, self._seed).request
        return hashlib.sha256(repr((self._council.speaker(voice).source, request)).encode()).hexdigest()[:24]
