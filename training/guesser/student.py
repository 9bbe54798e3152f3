"""The guesser's network as a torch module, and what it learns from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import nn

from inference.embedded.embeddings import Embeddings
from inference.guesser.candidates import COMMON, SEEN, Candidates
from inference.guesser.network import Network, copying_weights

Answer = Mapping[str, np.ndarray]
SIZE, COMMON_TOKENS = 256, 2048
DEPTH, DROPOUT = 3, 0.2
_FIRST_GAINS = (1.5, 4.0, 5.5, 6.5, 7.5)
_FIXED = ("state_mean", "state_scale")


@dataclass(frozen=True)
class Lesson:
    """Some answers end to end. A row stands for the moment when one token has just been chosen."""

    embeddings: torch.Tensor  # of the candidates
    states: torch.Tensor
    chosen: torch.Tensor
    levels: torch.Tensor
    tokens_left: torch.Tensor
    likeliest: torch.Tensor  # for the chosen token's own turn, as are the odds
    odds: torch.Tensor


class Student(nn.Module):
    def __init__(self, embeddings: Embeddings, end_id: int, answers: Sequence[Answer]) -> None:
        super().__init__()
        counts = np.bincount(
            np.concatenate([one["tokens"] for one in answers]), minlength=embeddings.vocabulary
        )
        ranked = np.argsort(-counts, kind="stable")[: min(COMMON_TOKENS, np.count_nonzero(counts))]
        self.common, self._embeddings = np.array([end_id, *ranked[ranked != end_id]]), embeddings
        start = copying_weights(embeddings.width, SIZE, self.common)
        weights = {name: torch.from_numpy(value) for name, value in start.items() if name != "common"}
        for weight in weights.values():
            if weight.dim() == 2:
                weight.normal_(std=0.5 * len(weight) ** -0.5)
        states = np.concatenate([one["states"] for one in answers[:500]], dtype=np.float32)
        weights["state_mean"] = torch.from_numpy(states.mean(0))
        weights["state_scale"] = torch.from_numpy(1 / (states.std(0) + 1e-3))
        weights["common_bias"] = torch.from_numpy(counts[self.common]).float().log1p()
        weights["gain_bias"][SEEN:] = torch.tensor(_FIRST_GAINS)
        weights["ask"] *= SIZE**-0.5
        known = nn.functional.rms_norm(torch.from_numpy(embeddings.of(self.common)), [embeddings.width])
        axes = torch.linalg.svd(known - known.mean(0))[2][:SIZE].T
        weights["embed"][:, : axes.shape[1]] = axes
        weights["embed_bias"] = -known.mean(0) @ weights["embed"]
        self.weights = nn.ParameterDict(
            {name: nn.Parameter(value, name not in _FIXED) for name, value in weights.items()}
        )

    def forward(self, answers: Sequence[Answer]) -> torch.Tensor:
        """The cross-entropy from the model's own odds, over the next few tokens."""
        lesson = self._lesson(answers)
        network = Network(
            dict(self.weights), partial(nn.functional.dropout, p=DROPOUT, training=self.training)
        )
        vectors, memory = network.vectors(lesson.embeddings), network.begin(lesson.states)
        at = torch.arange(len(memory), device=memory.device)
        losses = []
        for _ in range(DEPTH):
            going = lesson.tokens_left[at] > 0
            at = at[going]
            memory = network.advance(memory[going], vectors[lesson.chosen[at]])
            scores, gains = network.scores(memory, vectors)
            scores = scores.float() + gains.float().gather(1, lesson.levels[at])
            likeliest = lesson.likeliest[at + 1]
            likeliest = likeliest * (lesson.levels[at].gather(1, likeliest) >= COMMON)
            at = at + 1
            losses.append(-(scores.log_softmax(1).gather(1, likeliest) * lesson.odds[at]).sum(1))
        return torch.cat(losses).mean()

    def _lesson(self, answers: Sequence[Answer]) -> Lesson:
        texts = [[*one["asked"].tolist(), *one["tokens"].tolist()] for one in answers]
        candidates = Candidates(self.common, texts, self._embeddings.vocabulary)
        levels = [
            candidates.levels(text[: end + 1])
            for one, text in zip(answers, texts, strict=True)
            for end in range(len(one["asked"]), len(text))
        ]

        def joined(name: str) -> np.ndarray:
            return np.concatenate([one[name] for one in answers])

        tensor = partial(torch.as_tensor, device=self.weights["ask"].device)
        return Lesson(
            tensor(self._embeddings.of(candidates.tokens)),
            tensor(joined("states")).float(),
            tensor(candidates.places[joined("tokens")]),
            tensor(np.stack(levels)),
            tensor(np.concatenate([np.arange(len(one["tokens"]))[::-1] for one in answers])),
            tensor(candidates.places[joined("likeliest")]),
            tensor(joined("logits")).softmax(1),
        )
