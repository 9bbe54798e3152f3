"""The model in two parts: frozen lower layers, computed once for each example, and adapted upper ones."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from torch import nn
from tqdm import tqdm

from inference.adapters import first_adapted_layer
from training.packing import Pack, pack

_EXAMPLES_AT_ONCE = 10


@dataclass(frozen=True)
class Example:
    """A prompt, then an answer that ends with the end token."""

    tokens: tuple[int, ...]
    answer_length: int


class FrozenStates:
    """The lower layers' output for each example, kept on disk."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @torch.no_grad()
    def compute(self, model: Any, examples: Sequence[Example]) -> None:
        state = PartialState()
        self._folder.mkdir(parents=True, exist_ok=True)
        # Sorted, so that answers to one question are packed together.
        ordered = sorted(set(examples), key=lambda example: example.tokens)
        starts = range(0, len(ordered), _EXAMPLES_AT_ONCE)[state.process_index :: state.num_processes]
        body = model.model
        for start in tqdm(starts, "Frozen layers", disable=not state.is_main_process, mininterval=1):
            group = [one for one in ordered[start:][:_EXAMPLES_AT_ONCE] if not self._path(one).exists()]
            if not group:
                continue
            packed = pack([example.tokens for example in group])
            hidden = body.embed_tokens(packed.tokens.to(model.device)) * getattr(
                body, "embedding_multiplier", 1
            )
            hidden = _run(body, body.layers[: first_adapted_layer(len(body.layers))], hidden, packed).cpu()
            for example, path in zip(group, packed.paths, strict=True):
                partial = self._path(example).with_suffix(".partial")
                torch.save(hidden[path], partial)
                partial.replace(self._path(example))
        state.wait_for_everyone()

    def load(self, example: Example) -> torch.Tensor:
        return torch.load(self._path(example))

    def _path(self, example: Example) -> Path:
        return self._folder / f"{hashlib.sha256(repr(example.tokens).encode()).hexdigest()[:24]}.pt"


class UpperLayers(nn.Module):
    def __init__(self, model: Any, frozen: FrozenStates) -> None:
        super().__init__()
        self.model = model
        self._frozen = frozen

    def forward(self, examples: Sequence[Example]) -> torch.Tensor:
        """The mean cross-entropy of the answers' tokens."""
        model, body = self.model, self.model.model
        packed = pack([example.tokens for example in examples])
        hidden = torch.zeros(len(packed.tokens), model.config.hidden_size, dtype=model.dtype)
        before, targets = [], list[int]()
        for example, path in zip(examples, packed.paths, strict=True):
            hidden[path] = self._frozen.load(example).to(model.dtype)
            before.append(path[-example.answer_length - 1 : -1])
            targets += example.tokens[-example.answer_length :]
        layers = body.layers[first_adapted_layer(len(body.layers)) :]
        hidden = _run(body, layers, hidden.to(model.device), packed)[torch.cat(before)]
        logits = model.lm_head(body.norm(hidden)).float() / getattr(model.config, "logits_scaling", 1)
        return nn.functional.cross_entropy(logits, torch.tensor(targets, device=model.device))


def _run(body: Any, layers: nn.ModuleList, hidden: torch.Tensor, packed: Pack) -> torch.Tensor:
    hidden = hidden[None]
    rotary = body.rotary_emb(hidden, position_ids=packed.positions[None].to(hidden.device))
    mask = packed.visible[None, None].to(hidden.device)
    for layer in layers:
        hidden = layer(hidden, attention_mask=mask, position_embeddings=rotary)
    return hidden[0]
