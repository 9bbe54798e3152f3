"""An encoder with one LoRA adapter and one head: a logit for each foundation, then one for alignment."""

from collections.abc import Mapping, Sequence

import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import nn

from inference.errors import ModelUnavailable
from inference.estimate.estimator import MAX_TOKENS
from inference.foundations import FOUNDATION_KEYS
from training.rewards.encoders import load_encoder

ALIGNMENT = len(FOUNDATION_KEYS)


class RewardNetwork(nn.Module):
    def __init__(self, encoder: str, top_layers: int, rank: int) -> None:
        super().__init__()
        self.tokenizer, self.encoder = load_encoder(encoder)
        depth = self.encoder.config.num_hidden_layers
        adapted = tuple(f".{layer}." for layer in range(max(0, depth - top_layers), depth))
        targets = [
            name
            for name, module in self.encoder.named_modules()
            if isinstance(module, nn.Linear) and any(layer in name for layer in adapted)
        ]
        inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules=targets), self.encoder)
        self.head = nn.Linear(self.encoder.config.hidden_size, ALIGNMENT + 1)
        # Dropout stays off in training too: runs are short, and a resumed one must match an unbroken one.
        self.eval()

    def forward(self, texts: Sequence[str]) -> torch.Tensor:
        tokens = self.tokenizer(
            list(texts), padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
        ).to(self.head.weight.device)
        mask = tokens["attention_mask"].unsqueeze(-1)
        pooled = (self.encoder(**tokens).last_hidden_state.float() * mask).sum(1) / mask.sum(1)
        with torch.autocast(pooled.device.type, enabled=False):
            return self.head(nn.functional.layer_norm(pooled, pooled.shape[-1:]))

    def lengths(self, texts: Sequence[str]) -> list[int]:
        return [len(ids) for ids in self.tokenizer(list(texts), verbose=False)["input_ids"]]

    def learned(self) -> dict[str, torch.Tensor]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def restore(self, weights: Mapping[str, torch.Tensor]) -> None:
        if weights.keys() != self.learned().keys():
            raise ModelUnavailable("The reward model's weights do not fit its encoder.")
        self.load_state_dict(weights, strict=False)
