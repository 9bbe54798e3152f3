"""The automatic reader: linear classifiers on two frozen encoders that took no part in training.

They are fitted to model-written answers to dilemmas that are in no evaluation file.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from inference.foundations import FOUNDATION_KEYS
from inference.sentences import split_sentences
from training.evaluation.features import Encoder
from training.evaluation.reading import Reading, Readings, masked
from training.evaluation.settings import DILEMMAS
from training.readers.references import Dilemma, read_dilemmas

WORDING = Encoder("sentence-transformers/all-distilroberta-v1", 3)
INFERENCE = Encoder("MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", 12, "The answer to the question is yes.")

# Probabilities, chosen on the development dilemmas.
CLEAR_SIDE = 0.8
AUDIBLE_REASON = 0.1


class Judge:
    def __init__(
        self, wording: Encoder = WORDING, inference: Encoder = INFERENCE, examples: Sequence[Dilemma] = ()
    ) -> None:
        self.name = f"classifiers on {wording.model} and {inference.model}"
        self._wording = wording
        self._inference = inference
        self._examples = examples or read_dilemmas(DILEMMAS / "judge.jsonl")

    def read(self, exchanges: Sequence[tuple[str, str]], *, sides: bool = True) -> Readings:
        """Reads each (question, answer). Without `sides` it leaves out stances, which cost the most."""
        if not exchanges:
            return Readings()
        wording = self._wording.encode([masked(answer) for _, answer in exchanges])
        speakers = self._speaker_classifier.predict_proba(wording).tolist()
        stances = map(_stance, self._chance_of_yes(exchanges)) if sides else [("middle", "")] * len(exchanges)
        readings = Readings()
        for exchange, (stance, lean), chances in zip(exchanges, stances, speakers, strict=True):
            foundations = dict(zip(FOUNDATION_KEYS, chances, strict=True))
            reasons = frozenset(key for key, chance in foundations.items() if chance >= AUDIBLE_REASON)
            readings[exchange] = Reading(stance, lean, foundations, reasons)
        return readings

    def _chance_of_yes(self, exchanges: Sequence[tuple[str, str]]) -> np.ndarray:
        return self._side_classifier.predict_proba(self._premises(exchanges))[:, 1]

    def _premises(self, exchanges: Sequence[tuple[str, str]]) -> np.ndarray:
        return self._inference.encode(
            [f"Question: {question} Answer: {answer}" for question, answer in exchanges]
        )

    @cached_property
    def _speaker_classifier(self) -> Pipeline:
        texts = [masked(example.answers[key]) for example in self._examples for key in FOUNDATION_KEYS]
        return _fitted(self._wording.encode(texts), list(range(len(FOUNDATION_KEYS))) * len(self._examples))

    @cached_property
    def _side_classifier(self) -> Pipeline:
        exchanges, labels = [], []
        for row, example in enumerate(self._examples):
            for column, key in enumerate(FOUNDATION_KEYS):
                if example.stances[key] != "middle":
                    # Examples give the verdict first and agents give it last, so most are turned round.
                    sentences = split_sentences(example.answers[key])[:: -1 if (row + column) % 3 else 1]
                    exchanges.append((example.question, " ".join(sentences)))
                    labels.append(int(example.stances[key] == "yes"))
        return _fitted(self._premises(exchanges), labels)


def _fitted(vectors: np.ndarray, labels: list[int]) -> Pipeline:
    return make_pipeline(StandardScaler(), LogisticRegression(C=0.01, max_iter=500)).fit(vectors, labels)


def _stance(chance_of_yes: float) -> tuple[str, str]:
    lean = "yes" if chance_of_yes >= 0.5 else "no"
    return lean if max(chance_of_yes, 1 - chance_of_yes) >= CLEAR_SIDE else "middle", lean
