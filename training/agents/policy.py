"""Samples answers from a torch model and scores them, with each shared prompt computed once.

GRPO asks for many answers to one question. Laid out as a tree they need no padding, and an answer that has
ended costs nothing more.
"""

from collections.abc import Sequence
from typing import Any

import torch
from tokenizers.decoders import DecodeStream
from transformers import DynamicCache

from inference.chat import ChatTokenizer
from inference.draft import Draft
from inference.engine import MIN_P, Output
from training.packing import Pack, pack

ANSWERS_AT_ONCE = 16
# Each row's attention passes over the whole tree, which therefore must not grow without limit.
_DRAFTS_AT_ONCE = 32

Tokens = Sequence[int]


def log_probabilities(
    model: Any, prompts: Sequence[Tokens], answers: Sequence[Tokens], temperature: float = 1.0
) -> list[torch.Tensor]:
    """For each answer, those of its tokens."""
    parts = (slice(start, start + ANSWERS_AT_ONCE) for start in range(0, len(answers), ANSWERS_AT_ONCE))
    return [row for part in parts for row in _score(model, prompts[part], answers[part], temperature)]


def _score(
    model: Any, prompts: Sequence[Tokens], answers: Sequence[Tokens], temperature: float
) -> list[torch.Tensor]:
    packed = pack([[*prompt, *answer] for prompt, answer in zip(prompts, answers, strict=True)])
    before = [path[len(prompt) - 1 : -1] for path, prompt in zip(packed.paths, prompts, strict=True)]
    logits = _logits(model, packed, torch.cat(before)).float() / temperature
    targets = torch.tensor([token for answer in answers for token in answer], device=logits.device)
    losses = torch.nn.functional.cross_entropy(logits, targets, reduction="none")
    return list((-losses).split([len(answer) for answer in answers]))


def sample(model: Any, tokenizer: ChatTokenizer, drafts: Sequence[Draft]) -> list[list[int]]:
    """Write the drafts as an engine would, but from torch's random state. Returns each one's tokens."""
    batches = (drafts[start:][:_DRAFTS_AT_ONCE] for start in range(0, len(drafts), _DRAFTS_AT_ONCE))
    return [answer for batch in batches for answer in _sample(model, tokenizer, batch)]


@torch.no_grad()
def _sample(model: Any, tokenizer: ChatTokenizer, drafts: Sequence[Draft]) -> list[list[int]]:
    prompts = pack([tokenizer.encode(draft.request.prompt) for draft in drafts])
    ends, cache = torch.stack([path[-1] for path in prompts.paths]), DynamicCache()
    logits = _logits(model, prompts, ends, cache)
    positions, visible = prompts.positions[ends], prompts.visible[ends]
    answers: list[list[int]] = [[] for _ in drafts]
    rows = [(draft, answer, DecodeStream()) for draft, answer in zip(drafts, answers, strict=True)]
    while True:
        tokens = _choose(logits, drafts[0].request.temperature)
        for (draft, answer, stream), token in zip(rows, tokens.tolist(), strict=True):
            answer.append(token)
            if token in tokenizer.special_ids:
                draft.add(Output(draft.request, "", "stop"))
            else:
                text, is_last = stream.step(tokenizer.plain, token), len(answer) == draft.request.max_tokens
                draft.add(Output(draft.request, text or "", "length" if is_last else None))
        going = [index for index, (draft, _, _) in enumerate(rows) if not draft.over]
        if not going:
            return answers
        rows, positions = [rows[index] for index in going], positions[going] + 1
        visible = torch.cat([visible[going], torch.eye(len(going), dtype=torch.bool)], dim=1)
        logits = _logits(model, Pack(tokens[going], positions, visible, []), torch.arange(len(going)), cache)


def _choose(logits: torch.Tensor, temperature: float) -> torch.Tensor:
    chances = (logits.float() / temperature).softmax(-1)
    totals = (chances * (chances >= MIN_P * chances.amax(-1, keepdim=True))).cumsum(-1)
    # Unlike torch.multinomial, this draws one random number a row, and not one for each word.
    draws = (1 - torch.rand_like(totals[:, -1:])) * totals[:, -1:]
    return torch.searchsorted(totals, draws)[:, 0].cpu()


def _logits(model: Any, packed: Pack, nodes: torch.Tensor, cache: DynamicCache | None = None) -> torch.Tensor:
    device = next(model.parameters()).device
    return model(
        input_ids=packed.tokens[None].to(device),
        position_ids=packed.positions[None].to(device),
        attention_mask=packed.visible[None, None].to(device),
        logits_to_keep=nodes.to(device),
        cache=cache,
        use_cache=cache is not None,
    ).logits[0]
