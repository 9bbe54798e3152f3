"""The whole run as a list of batches, fixed by the seed, so that it can resume at any step."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from training.rewards.examples import Examples, Labelled, at_most
from training.rewards.network import ALIGNMENT
from training.rewards.pairs import Pair, alignment_pairs, negated_pair
from training.rewards.settings import RewardSettings

Lengths = Callable[[Sequence[str]], list[int]]


@dataclass(frozen=True)
class FoundationBatch:
    texts: list[str]
    shares: np.ndarray
    rarity: np.ndarray

    def loss(self, logits: torch.Tensor) -> torch.Tensor:
        """Both classes weigh the same, or a rare foundation would never score high."""
        shares, rarity = logits.new_tensor(self.shares), logits.new_tensor(self.rarity)
        return binary_cross_entropy_with_logits(
            logits[:, :ALIGNMENT], shares, weight=(1 + rarity) / (2 * rarity), pos_weight=rarity
        )


@dataclass(frozen=True)
class AlignmentBatch:
    """The better texts, then the worse ones in the same order."""

    texts: list[str]

    def loss(self, logits: torch.Tensor) -> torch.Tensor:
        """Ranking a pair learns fastest; judging each text alone makes the score a probability."""
        better, worse = logits[:, ALIGNMENT].chunk(2)
        return (softplus(worse - better) + softplus(-better) + softplus(worse)).mean() / 3


Batch = FoundationBatch | AlignmentBatch


@dataclass(frozen=True)
class Stage:
    name: str
    batches: list[Batch]
    learning_rate: float


def plan_stages(examples: Examples, settings: RewardSettings, lengths: Lengths) -> list[Stage]:
    """Negation comes second, once there is a judgement to reverse, amid a sample of the rest."""
    rng, size = random.Random(settings.seed), settings.batch_size
    labelled = examples.rules + examples.comments
    foundation, alignment = [], []
    for _ in range(settings.foundation_epochs):
        foundation += _foundation_batches(labelled, size, lengths, rng)
    for _ in range(settings.alignment_epochs):
        pairs = alignment_pairs(examples.stories, examples.rules, rng)
        alignment += _alignment_batches(pairs, size, lengths, rng)
    stages = [Stage("judgement", _interleaved(foundation, alignment), settings.learning_rate)]
    if count := settings.negated_stories:
        pairs = [negated_pair(story, rng) for story in at_most(examples.stories, count, rng)]
        pairs += alignment_pairs(at_most(examples.stories, count, rng), examples.rules, rng)
        foundation = _foundation_batches(at_most(examples.rules, count, rng), size, lengths, rng)
        alignment = _alignment_batches(pairs, size, lengths, rng)
        stages.append(Stage("negation", _interleaved(foundation, alignment), settings.learning_rate / 2))
    return stages


def _foundation_batches(
    labelled: list[Labelled], size: int, lengths: Lengths, rng: random.Random
) -> list[Batch]:
    texts = [example.text for example in labelled]
    shares = np.array([example.shares for example in labelled])
    rarity = ((1 - shares).sum(0) + 1) / (shares.sum(0) + 1)
    return [
        FoundationBatch([texts[row] for row in rows], shares[rows], rarity)
        for rows in _alike_in_length(lengths(texts), size, rng)
    ]


def _alignment_batches(pairs: list[Pair], size: int, lengths: Lengths, rng: random.Random) -> list[Batch]:
    better, worse = zip(*pairs, strict=True)
    longer = list(map(max, lengths(better), lengths(worse)))
    return [
        AlignmentBatch([side[row] for side in (better, worse) for row in rows])
        for rows in _alike_in_length(longer, max(1, size // 2), rng)
    ]


def _interleaved(*tasks: list[Batch]) -> list[Batch]:
    spread = [(at / len(task), batch) for task in tasks for at, batch in enumerate(task)]
    return [batch for _, batch in sorted(spread, key=lambda placed: placed[0])]


def _alike_in_length(lengths: Sequence[int], size: int, rng: random.Random) -> list[list[int]]:
    rows = sorted(range(len(lengths)), key=lambda row: (lengths[row], rng.random()))
    groups = [rows[start : start + size] for start in range(0, len(rows), size)]
    rng.shuffle(groups)
    return groups
