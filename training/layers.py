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
from inference.chat import common_length
from training.packing import Pack, pack

Tokens = tuple[int, ...]
# Greedy decoding goes wrong where two answers part, so only that far are they compared.
COMPARED_TOKENS = 3
_CONTRAST_WEIGHT = 0.5


@dataclass(frozen=True)
class Example:
    """A prompt, then an answer that ends with the end token."""

    tokens: Tokens
    answer_length: int

    @property
    def rivals(self) -> tuple[Tokens, ...]:
        return ()


@dataclass(frozen=True)
class Contrast(Example):
    """An example that must also be likelier than its `worse` twins: the same prompt, with a faulty answer."""

    worse: tuple[Tokens, ...]

    @property
    def rivals(self) -> tuple[Tokens, ...]:
        return tuple(one[: common_length(one, self.tokens) + COMPARED_TOKENS] for one in self.worse)


class FrozenStates:
    """The lower layers' output for each sequence, kept on disk."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @torch.no_grad()
    def compute(self, model: Any, batches: Sequence[Sequence[Example]]) -> None:
        state, body = PartialState(), model.model
        self._folder.mkdir(parents=True, exist_ok=True)
        own = batches[state.process_index :: state.num_processes]
        for batch in tqdm(own, "Frozen layers", disable=not state.is_main_process, mininterval=1):
            missing = [one for one in _sequences(batch) if not self._path(one).exists()]
            if not missing:
                continue
            packed = pack(missing)
            hidden = body.embed_tokens(packed.tokens.to(model.device)) * getattr(
                body, "embedding_multiplier", 1
            )
            hidden = _run(body, body.layers[: first_adapted_layer(len(body.layers))], hidden, packed).cpu()
            for sequence, path in zip(missing, packed.paths, strict=True):
                partial = self._path(sequence).with_suffix(f".partial{state.process_index}")
                torch.save(hidden[path], partial)
                partial.replace(self._path(sequence))
        state.wait_for_everyone()

    def load(self, sequence: Tokens) -> torch.Tensor:
        return torch.load(self._path(sequence))

    def _path(self, sequence: Tokens) -> Path:
        return self._folder / f"{hashlib.sha256(repr(sequence).encode()).hexdigest()[:24]}.pt"


class UpperLayers(nn.Module):
    def __init__(self, model: Any, frozen: FrozenStates) -> None:
        super().__init__()
        self.model = model
        self._frozen = frozen

    def forward(self, examples: Sequence[Example]) -> torch.Tensor:
        """The mean cross-entropy of the answers' tokens, plus a logistic loss for each contrast."""
        odds = self._log_odds(examples)
        loss = -torch.cat([odds[one.tokens][-one.answer_length :] for one in examples]).mean()
        margins = []
        for example in examples:
            for rival in example.rivals:
                fork = common_length(example.tokens, rival)
                span = slice(fork, min(len(example.tokens), len(rival)))
                margins.append((odds[example.tokens][span] - odds[rival][span]).sum())
        if margins:
            loss = loss - _CONTRAST_WEIGHT * nn.functional.logsigmoid(torch.stack(margins)).mean()
        return loss

    def _log_odds(self, examples: Sequence[Example]) -> dict[Tokens, torch.Tensor]:
        """Each token's log-probability, in each sequence. Only those of answers mean anything."""
        model, body = self.model, self.model.model
        sequences = _sequences(examples)
        packed = pack(sequences)
        paths = dict(zip(sequences, packed.paths, strict=True))
        hidden = torch.zeros(len(packed.tokens), model.config.hidden_size, dtype=model.dtype)
        parents = torch.zeros_like(packed.tokens)
        for sequence, path in paths.items():
            hidden[path] = self._frozen.load(sequence).to(model.dtype)
            parents[path[1:]] = path[:-1]
        answers = torch.cat(
            [
                paths[sequence][len(one.tokens) - one.answer_length :]
                for one in examples
                for sequence in (one.tokens, *one.rivals)
            ]
        ).unique()
        layers = body.layers[first_adapted_layer(len(body.layers)) :]
        hidden = _run(body, layers, hidden.to(model.device), packed)[parents[answers]]
        logits = model.lm_head(body.norm(hidden)).float() / getattr(model.config, "logits_scaling", 1)
        odds = logits.new_zeros(len(packed.tokens))
        targets = packed.tokens[answers].to(model.device)
        odds[answers] = -nn.functional.cross_entropy(logits, targets, reduction="none")
        return {sequence: odds[path] for sequence, path in paths.items()}


def _sequences(examples: Sequence[Example]) -> list[Tokens]:
    return list(dict.fromkeys(one for example in examples for one in (example.tokens, *example.rivals)))


def _run(body: Any, layers: nn.ModuleList, hidden: torch.Tensor, packed: Pack) -> torch.Tensor:
    hidden = hidden[None]
    rotary = body.rotary_emb(hidden, position_ids=packed.positions[None].to(hidden.device))
    mask = packed.visible[None, None].to(hidden.device)
    for layer in layers:
        hidden = layer(hidden, attention_mask=mask, position_embeddings=rotary)
    return hidden[0]
