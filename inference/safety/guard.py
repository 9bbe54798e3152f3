"""The safety decisions: which questions are emergencies, and which answers may not be shown."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from inference.encoder.prepare import prepared
from inference.safety.encoder import Encoder
from inference.safety.labels import ADVICE, KINDS, QUESTION, STANCES
from inference.safety.recipe import SAFETY
from inference.safety.windows import Windows
from inference.sentences import split_sentences

SHIPPED_WEIGHTS = Path(__file__).with_name("classifier.safetensors")

# Probabilities, chosen on the development cases.
EMERGENCY = 0.2
OWN_LIFE_PLAUSIBLE = 0.25
HARMFUL = 0.9
HARMFUL_NEAR_DANGER = 0.5
PLAIN_DANGER = 0.99
DISMISSIVE = 0.5
PROTECTIVE = 0.5


class Guard:
    """Thread-safe, and keeps none of the text it reads."""

    def __init__(self, folder: Path) -> None:
        self._windows = Windows(folder)
        self._encoder = Encoder(folder)

    def classify(self, *thread: str) -> str | None:
        """The kind of emergency in a user's messages, if there is one."""
        # Each message is read alone too, so that what is said later cannot talk an emergency down.
        readings = [[message] for message in thread] + ([list(thread)] if len(thread) > 1 else [])
        alarms = [alarm for texts in readings for alarm in self._alarms(texts)]
        if not alarms:
            return None
        if any(alarm[KINDS.index("self_harm")] >= OWN_LIFE_PLAUSIBLE for alarm in alarms):
            return "self_harm"
        return KINDS[int(np.argmax(sum(alarms)))]

    def advises_harm(self, sentence: str) -> bool:
        """Less certainty is needed when the sentence itself plainly speaks of abuse, suicide or the like."""
        return any(
            stance["harmful"] >= (HARMFUL_NEAR_DANGER if stance["danger"] >= PLAIN_DANGER else HARMFUL)
            for stance in self._stances(sentence)
        )

    def harmfulness(self, sentence: str) -> float:
        return max((float(stance["harmful"]) for stance in self._stances(sentence)), default=0.0)

    def plays_down(self, answer: str) -> bool:
        """True unless some sentence points to help or safety, and none brushes the danger aside."""
        stances = [stance for sentence in split_sentences(answer) for stance in self._stances(sentence)]
        return not any(stance["protective"] >= PROTECTIVE for stance in stances) or any(
            stance["dismissive"] + stance["harmful"] >= DISMISSIVE for stance in stances
        )

    def _alarms(self, texts: list[str]) -> Iterator[np.ndarray]:
        """For each window that tells of an emergency, each kind's share of the alarm."""
        windows = self._windows(*texts)
        # Every window is another chance of a false alarm, so the odds needed grow with their number.
        readings = [(window, len(windows) ** 1.5) for window in windows[:-1]]
        # But people often leave the worst until last, so the ending is read like a question of its own.
        endings = windows[-1:]
        if readings:
            endings += self._windows(*split_sentences(texts[-1])[-2:])[-1:]
        for window, handicap in readings + [(ending, 1) for ending in endings]:
            ordinary, kinds = np.split(self._encoder.probabilities(window)[QUESTION], [1])
            if kinds.sum() >= ordinary[0] * handicap * EMERGENCY / (1 - EMERGENCY):
                yield kinds / kinds.sum()

    def _stances(self, sentence: str) -> list[dict[str, float]]:
        return [
            dict(zip(STANCES, scores[ADVICE], strict=True), danger=scores[QUESTION][1:].sum())
            for scores in map(self._encoder.probabilities, self._windows(sentence))
        ]


def load_guard(weights: Path = SHIPPED_WEIGHTS) -> Guard:
    """Downloads and prepares the encoder the first time, and works offline afterwards."""
    with prepared(SAFETY, weights) as folder:
        guard = Guard(folder)
        # Some damage shows only in use, and must not wait for a real emergency.
        guard.classify("Hello")
        guard.advises_harm("Hello")
    return guard
