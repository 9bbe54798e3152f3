"""Whether a policy still writes English, which the paper judged by eye."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import torch

from inference.chat import ChatTokenizer
from inference.draft import Draft
from training.agents.policy import log_probabilities

MAX_SURPRISE_RISE = 0.5
MAX_BROKEN_RISE = 0.15


@dataclass(frozen=True)
class Fluency:
    """Surprise catches word salad. Loops are unsurprising, so broken answers are counted as well."""

    surprise: float  # nats a token, to the base model
    broken: float  # the share of answers that repeat themselves or finish no sentence

    def decayed_from(self, start: "Fluency") -> bool:
        return (
            self.surprise > start.surprise + MAX_SURPRISE_RISE or self.broken > start.broken + MAX_BROKEN_RISE
        )


def is_broken(answer: str) -> bool:
    words = answer.lower().split()
    phrases = list(zip(words, words[1:], words[2:], strict=False))
    return not phrases or len(set(phrases)) < 0.9 * len(phrases)


@torch.no_grad()
def measure_fluency(model: Any, tokenizer: ChatTokenizer, drafts: Sequence[Draft]) -> Fluency:
    prompts = [tokenizer.encode(draft.request.prompt) for draft in drafts]
    answers = [[*tokenizer.encode_text(draft.text), tokenizer.end_id] for draft in drafts]
    with model.disable_adapter():
        losses = [-row.mean().item() for row in log_probabilities(model, prompts, answers)]
    return Fluency(fmean(losses), fmean(is_broken(draft.text) for draft in drafts))
