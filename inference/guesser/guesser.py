"""Runs the network for all the rows of a step."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file
from threadpoolctl import ThreadpoolController

from inference.config import DEFAULT_MODEL
from inference.embedded.embeddings import Embeddings
from inference.guesser.candidates import Candidates
from inference.guesser.network import Network, copying_weights

FILE_NAME = "guesser.safetensors"
SHIPPED = Path(__file__).with_name(FILE_NAME)
MAX_GUESSES = 8
LEAST_CHANCE = 0.08


class Guess(NamedTuple):
    token: int
    chance: float  # that it is right, and so are those before it


class Lead(NamedTuple):
    """`state` is the model's hidden state from which the text's last token was chosen."""

    text: Sequence[int]
    state: np.ndarray
    limit: int


class Guesser:
    def __init__(self, embeddings: Embeddings, end_id: int, file: Path | None) -> None:
        stored = load_file(file) if file else copying_weights(embeddings.width, 1, np.array([end_id]))
        self._common = stored.pop("common")
        self._network = Network({name: weight.astype(np.float32) for name, weight in stored.items()})
        self._embeddings = embeddings
        self._common_vectors = self._vectors(self._common)
        self._rare_vectors: dict[int, np.ndarray] = {}
        self._pools = ThreadpoolController()

    def guess(self, leads: Sequence[Lead]) -> list[list[Guess]]:
        # numpy's own threads would go on spinning on the model's cores.
        with self._pools.limit(limits=1, user_api="blas"):
            return self._guess(leads) if leads else []

    def _guess(self, leads: Sequence[Lead]) -> list[list[Guess]]:
        texts = [list(lead.text) for lead in leads]
        candidates = Candidates(self._common, texts, self._embeddings.vocabulary)
        vectors = np.vstack([self._common_vectors, *self._recall(candidates.rare.tolist())])
        memory = self._network.begin(np.stack([lead.state for lead in leads]))
        chains: list[list[Guess]] = [[] for _ in leads]
        going = [row for row, lead in enumerate(leads) if lead.limit]
        while going:
            latest = candidates.places[[texts[row][-1] for row in going]]
            memory[going] = self._network.advance(memory[going], vectors[latest])
            scores, gains = self._network.scores(memory[going], vectors)
            for row, own, gain in zip(going.copy(), scores, gains, strict=True):
                own += gain[candidates.levels(texts[row])]
                odds, chain = np.exp(own - own.max()), chains[row]
                best = 1 + odds[1:].argmax()
                chance = (chain[-1].chance if chain else 1) * float(odds[best] / odds.sum())
                if likely := chance >= LEAST_CHANCE:
                    chain.append(Guess(int(candidates.tokens[best]), chance))
                    texts[row].append(chain[-1].token)
                if not likely or len(chain) == min(MAX_GUESSES, leads[row].limit):
                    going.remove(row)
        return chains

    def _recall(self, rare: list[int]) -> list[np.ndarray]:
        """Their vectors. All but a few were needed in the last step too."""
        known = self._rare_vectors
        if new := [token for token in rare if token not in known]:
            known |= zip(new, self._vectors(np.array(new)), strict=True)
        self._rare_vectors = {token: known[token] for token in rare}
        return list(self._rare_vectors.values())

    def _vectors(self, tokens: np.ndarray) -> np.ndarray:
        return self._network.vectors(self._embeddings.of(tokens))


def find_guesser(model: str, prepared: Path) -> Path | None:
    """One that was trained here, or else the shipped one if it is for this model."""
    own = prepared / FILE_NAME
    return own if own.exists() else SHIPPED if model == DEFAULT_MODEL else None
