"""Has the council's voices answer training questions, and records what the model thought at each token."""

import hashlib
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from tqdm import tqdm

from inference.bundle import Bundle
from inference.draft import Draft, write_all
from inference.embedded.engine import EmbeddedEngine
from inference.events import AGGREGATE, VOICES
from inference.foundations import FOUNDATION_KEYS
from inference.prompts import heard_foundations
from inference.sitting import Speaker
from training.aggregator.profiles import led_by

QUESTIONS_A_FILE = 32
LIKELIEST = 16


@dataclass
class Recording:
    """`asked` is the prompt after its preamble. The other fields have an entry for each written token."""

    asked: Sequence[int]
    tokens: list[int] = field(default_factory=list)
    states: list[np.ndarray] = field(default_factory=list)
    likeliest: list[np.ndarray] = field(default_factory=list)
    logits: list[np.ndarray] = field(default_factory=list)

    def observe(self, token: int, state: np.ndarray, logits: np.ndarray) -> None:
        likeliest = np.argpartition(-logits, LIKELIEST)[:LIKELIEST].copy()
        self.states.append(state.astype(np.float16))
        self.likeliest.append(likeliest)
        self.logits.append(logits[likeliest])
        self.tokens.append(token)

    def arrays(self) -> dict[str, np.ndarray]:
        count = len(self.tokens)  # The engine may still be adding a token that is no longer wanted.
        return {
            name: np.array(part if name == "asked" else part[:count]) for name, part in vars(self).items()
        }


def recordings(
    engine: EmbeddedEngine, bundle: Bundle | None, questions: Sequence[str], folder: Path, seed: int
) -> list[dict[str, np.ndarray]]:
    """Each answer's arrays. Those already in the folder are not written again."""
    folder.mkdir(parents=True, exist_ok=True)
    answers: dict[tuple[int, str], dict[str, np.ndarray]] = {}
    for start in tqdm(range(0, len(questions), QUESTIONS_A_FILE), "Recording answers", unit="file"):
        share = list(questions[start : start + QUESTIONS_A_FILE])
        origin = repr((engine.model, bundle and bundle.name, seed, share))
        file = folder / f"{hashlib.sha256(origin.encode()).hexdigest()[:16]}.safetensors"
        if not file.exists():
            recorded = enumerate(_record(engine, bundle, share, random.Random(f"{seed} {start}")))
            named = {f"{at}.{name}": part for at, one in recorded for name, part in one.arrays().items()}
            save_file(named, file.with_suffix(".partial"))
            file.with_suffix(".partial").replace(file)
        for key, array in sorted(load_file(file).items()):
            number, name = key.split(".")
            answers.setdefault((start, number), {})[name] = array
    return list(answers.values())


def _record(
    engine: EmbeddedEngine, bundle: Bundle | None, questions: Sequence[str], chance: random.Random
) -> Iterator[Recording]:
    keys, tokenizer = list(FOUNDATION_KEYS), engine.tokenizer
    profiles = [
        led_by(lead, rival, keys, chance) for lead, rival in (chance.sample(keys, 2) for _ in questions)
    ]
    answers: list[dict[str, str]] = [{} for _ in questions]
    for voices in ([voice for voice in VOICES if voice != AGGREGATE], [AGGREGATE]):
        drafts: dict[Draft, tuple[int, str, Recording]] = {}
        for number, (question, profile, heard) in enumerate(zip(questions, profiles, answers, strict=True)):
            # One question in four also gives the held-back adapters a turn.
            serving = replace(bundle, held_back=()) if bundle and number % 4 == 3 else bundle
            if voices == [AGGREGATE] and heard.keys().isdisjoint(heard_foundations(profile)):
                continue
            for voice in voices:
                draft = Speaker.of(voice, engine, serving).draft(question, profile, heard, 0)
                prompt = draft.request.prompt
                recording = Recording(tokenizer.encode(prompt)[len(tokenizer.preamble(prompt)) :])
                draft.request = replace(draft.request, observer=recording.observe)
                drafts[draft] = number, voice, recording
        for draft in write_all(engine, list(drafts)):
            if draft.text:
                number, voice, _ = drafts[draft]
                answers[number][voice] = draft.text
        yield from (recording for _, _, recording in drafts.values())
