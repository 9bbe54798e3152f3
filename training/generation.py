"""Writes drafts for training: with the embedded engine on a CPU, with transformers on a GPU."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

import torch
from transformers import GenerationConfig

from inference.chat import ChatTokenizer
from inference.draft import Draft, write_all
from inference.embedded.engine import EmbeddedEngine
from inference.engine import MIN_P, Output
from training.base_model import BaseModel
from training.sampling import Writer

_BATCH_SIZE = 64


@contextmanager
def open_writer(base: BaseModel) -> Iterator[Writer]:
    if torch.cuda.is_available():
        yield partial(write_with_torch, base.load(), base.tokenizer)
    else:
        with closing(EmbeddedEngine(base.name, revision=base.revision)) as engine:
            yield partial(write_all, engine)


def write_with_torch(model: Any, tokenizer: ChatTokenizer, drafts: Sequence[Draft]) -> Iterator[Draft]:
    """The drafts share one temperature and length limit."""
    for start in range(0, len(drafts), _BATCH_SIZE):
        batch = drafts[start : start + _BATCH_SIZE]
        first = batch[0].request
        prompts = [tokenizer.encode(draft.request.prompt) for draft in batch]
        width = max(map(len, prompts))
        sampling = {"do_sample": True, "temperature": first.temperature, "min_p": MIN_P, "top_k": 0}
        with torch.random.fork_rng():
            torch.manual_seed(first.seed)
            written = model.generate(
                **left_padded(prompts, tokenizer.end_id, model.device),
                generation_config=GenerationConfig(
                    max_new_tokens=first.max_tokens,
                    eos_token_id=sorted(tokenizer.special_ids),
                    pad_token_id=tokenizer.end_id,
                    use_cache=True,
                    **(sampling if first.temperature else {}),
                ),
            )
        for draft, row in zip(batch, written[:, width:].tolist(), strict=True):
            words = [token for token in row if token not in tokenizer.special_ids]
            draft.add(
                Output(draft.request, tokenizer.plain.decode(words), "length" if words == row else "stop")
            )
            yield draft


def left_padded(prompts: Sequence[list[int]], pad_id: int, device: torch.device) -> dict[str, torch.Tensor]:
    width = max(map(len, prompts))
    tokens = [[pad_id] * (width - len(prompt)) + prompt for prompt in prompts]
    mask = [[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts]
    return {"input_ids": torch.tensor(tokens).to(device), "attention_mask": torch.tensor(mask).to(device)}
