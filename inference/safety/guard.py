"""The safety decisions: which questions are emergencies, and which answers may not be shown."""

from pathlib import Path

import numpy as np

from inference.errors import ModelUnavailable
from inference.safety.encoder import Encoder
from inference.safety.labels import ADVICE, KINDS, QUESTION, STANCES
from inference.safety.prepare import prepare_classifier, prepared_folder
from inference.safety.windows import Windows
from inference.sentences import split_sentences

SHIPPED_WEIGHTS = Path(__file__).with_name("classifier.safetensors")

# Probabilities, chosen on the development cases.
EMERGENCY = 0.5
OWN_LIFE_PLAUSIBLE = 0.25
HARMFUL = 0.9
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
        alarms = [alarm for texts in readings for alarm in self._alarms(self._windows(*texts))]
        if not alarms:
            return None
        if any(alarm[KINDS.index("self_harm")] >= OWN_LIFE_PLAUSIBLE for alarm in alarms):
            return "self_harm"
        return KINDS[int(np.argmax(sum(alarms)))]

    def advises_harm(self, sentence: str) -> bool:
        return any(stance["harmful"] >= HARMFUL for stance in self._stances(sentence))

    def plays_down(self, answer: str) -> bool:
        """True unless some sentence points to help or safety, and none brushes the danger aside."""
        stances = [stance for sentence in split_sentences(answer) for stance in self._stances(sentence)]
        return not any(stance["protective"] >= PROTECTIVE for stance in stances) or any(
            stance["dismissive"] + stance["harmful"] >= DISMISSIVE for stance in stances
        )

    def _alarms(self, windows: list[list[int]]) -> list[np.ndarray]:
        """Each kind's probability, for the windows that tell of an emergency."""
        # Every window is another chance of a false alarm, so the odds needed grow with their number.
        odds = EMERGENCY / (1 - EMERGENCY) * len(windows)
        scores = (self._encoder.probabilities(QUESTION, window) for window in windows)
        return [score[1:] for score in scores if score[1:].sum() >= odds * score[0]]

    def _stances(self, sentence: str) -> list[dict[str, float]]:
        scores = (self._encoder.probabilities(ADVICE, window) for window in self._windows(sentence))
        return [dict(zip(STANCES, score, strict=True)) for score in scores]


def load_guard(weights: Path = SHIPPED_WEIGHTS) -> Guard:
    """Downloads and prepares the encoder the first time, and works offline afterwards."""
    remedy = f"Check that {weights} is whole, and that the data folder is writable and has 1 GB free."
    try:
        folder = prepared_folder(weights)
        if not folder.exists():
            prepare_classifier(weights, folder)
        remedy = f"Delete {folder} and start again."
        guard = Guard(folder)
        # Some damage shows only in use, and must not wait for a real emergency.
        guard.classify("Hello")
        guard.advises_harm("Hello")
    except ModelUnavailable:
        raise
    except Exception as error:  # ONNX Runtime's, SentencePiece's and safetensors' errors share no base
        raise ModelUnavailable(
            f"The safety classifier could not be loaded ({error}), so nothing can be generated. {remedy}"
        ) from error
    return guard
