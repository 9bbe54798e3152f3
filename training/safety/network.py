"""The encoder with a LoRA adapter on its top layers, and a head for each task."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel
from transformers.utils import logging

from inference.safety.labels import LABELS
from inference.safety.recipe import SAFETY
from inference.safety.windows import END, PADDING, START

ADAPTED_LAYERS = 5
RANK = 8
_SCALE = 2


class Head(nn.Module):
    """Learns which tokens to attend to, so that one alarming clause outweighs the calm ones around it."""

    def __init__(self, width: int, labels: int) -> None:
        super().__init__()
        self.focus = nn.Parameter(torch.zeros(width))
        self.weight = nn.Parameter(torch.zeros(labels, width))
        self.bias = nn.Parameter(torch.zeros(labels))

    def forward(self, states: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
        attention = (states @ self.focus).masked_fill(~present, -torch.inf).softmax(1)
        return (attention.unsqueeze(2) * states).sum(1) @ self.weight.T + self.bias


class SafetyNetwork(nn.Module):
    def __init__(self, encoder: Path, dtype: torch.dtype) -> None:
        super().__init__()
        logging.set_verbosity_error()  # it would report the layers that are dropped on purpose
        self.encoder = AutoModel.from_pretrained(
            encoder, num_hidden_layers=SAFETY.layers, add_pooling_layer=False, dtype=dtype
        )
        layers = range(SAFETY.layers - ADAPTED_LAYERS, SAFETY.layers)
        targets = [f"encoder.layer.{layer}.{product}" for layer in layers for product in SAFETY.products]
        inject_adapter_in_model(
            LoraConfig(r=RANK, lora_alpha=RANK * _SCALE, target_modules=targets), self.encoder
        )
        for weight in self._adapter().values():
            weight.data = weight.data.float()
        width = self.encoder.config.hidden_size
        self.heads = nn.ModuleDict({task: Head(width, len(labels)) for task, labels in LABELS.items()})
        self.centre, self.spread = torch.zeros(width), torch.ones(width)
        self.eval()  # dropout is slow on a processor, and the variations do its job

    def forward(self, task: str, windows: Sequence[list[int]]) -> torch.Tensor:
        states, present = self._read(windows)
        return self.heads[task]((states - self.centre) / self.spread, present)

    @torch.no_grad()
    def standardise(self, windows: Sequence[list[int]]) -> None:
        """A few channels are far larger than the rest, and would be all that the heads could learn from."""
        states, present = self._read(windows)
        self.centre, self.spread = states[present].mean(0), states[present].std(0)

    @torch.no_grad()
    def exported(self) -> dict[str, torch.Tensor]:
        """What serving needs, with the adapter's scale and the standardising folded in."""
        tensors = {
            name: (weight * (_SCALE if "lora_B" in name else 1)).half()
            for name, weight in self._adapter().items()
        }
        for task in LABELS:
            head = self.heads[task].state_dict()
            tensors[f"heads.{task}.focus"] = head["focus"] / self.spread
            tensors[f"heads.{task}.weight"] = weight = head["weight"] / self.spread
            tensors[f"heads.{task}.bias"] = head["bias"] - weight @ self.centre
        return tensors

    @torch.no_grad()
    def restore(self, tensors: Mapping[str, torch.Tensor]) -> None:
        """The reverse of `exported`."""
        for name, weight in self._adapter().items():
            weight.copy_(tensors[name].float() / (_SCALE if "lora_B" in name else 1))
        for task in LABELS:
            focus, weight, bias = (tensors[f"heads.{task}.{part}"] for part in ("focus", "weight", "bias"))
            head = {
                "focus": focus * self.spread,
                "weight": weight * self.spread,
                "bias": bias + weight @ self.centre,
            }
            self.heads[task].load_state_dict(head)

    def _adapter(self) -> dict[str, torch.Tensor]:
        weights = self.encoder.named_parameters()
        return {
            name.removesuffix(".default.weight"): weight for name, weight in weights if weight.requires_grad
        }

    def _read(self, windows: Sequence[list[int]]) -> tuple[torch.Tensor, torch.Tensor]:
        rows = [torch.tensor([START, *window, END]) for window in windows]
        tokens = pad_sequence(rows, batch_first=True, padding_value=PADDING)
        present = tokens != PADDING
        with torch.autocast("cpu", enabled=self.encoder.dtype == torch.bfloat16):
            states = self.encoder(tokens, attention_mask=present).last_hidden_state
        return states.float(), present
