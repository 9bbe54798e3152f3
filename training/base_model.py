"""The base model in torch, and LoRA adapters on it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from peft import LoraConfig, PeftModel, get_peft_model, get_peft_model_state_dict
from safetensors.torch import save_file
from transformers import AutoModelForCausalLM

from inference.adapters import ADAPTER_FILES, PROJECTIONS, first_adapted_layer
from inference.chat import ChatTokenizer
from inference.hub import SMALL_FILES, WEIGHT_FILES, fetch
from training.precision import has_fast_bf16

RANK, ALPHA = 8, 16


@dataclass(frozen=True)
class BaseModel:
    name: str
    revision: str | None = None

    @cached_property
    def folder(self) -> Path:
        return fetch(self.name, [*SMALL_FILES, WEIGHT_FILES], self.revision)

    @cached_property
    def tokenizer(self) -> ChatTokenizer:
        return ChatTokenizer(self.folder)

    def load(self) -> Any:
        dtype = torch.bfloat16 if has_fast_bf16() else torch.float32
        model: Any = AutoModelForCausalLM.from_pretrained(self.folder, dtype=dtype)
        return model.requires_grad_(False).to(PartialState().device)

    def save_adapter(self, model: PeftModel, folder: Path) -> None:
        """A standard PEFT adapter in half precision, which names the model and no local path."""
        folder.mkdir(parents=True, exist_ok=True)
        config = model.peft_config["default"].to_dict() | {
            "base_model_name_or_path": self.name,
            "inference_mode": True,
        }
        text = json.dumps(config, indent=1, sort_keys=True, default=sorted)
        (folder / ADAPTER_FILES[0]).write_text(text + "\n", "utf-8")
        weights = get_peft_model_state_dict(model, save_embedding_layers=False)
        partial = folder / "weights.partial"
        save_file({name: weight.detach().half().cpu() for name, weight in weights.items()}, partial)
        partial.replace(folder / ADAPTER_FILES[1])


def with_adapters(model: Any, adapters: Mapping[str, Path]) -> Any:
    for name, path in adapters.items():
        if isinstance(model, PeftModel):
            model.load_adapter(str(path), name)
        else:
            model = PeftModel.from_pretrained(model, path, name)
    return model


def with_new_adapter(model: Any) -> Any:
    layers = model.config.num_hidden_layers
    config = LoraConfig(
        task_type="CAUSAL_LM",
        r=RANK,
        lora_alpha=ALPHA,
        target_modules=list(PROJECTIONS),
        layers_to_transform=list(range(first_adapted_layer(layers), layers)),
    )
    return get_peft_model(model, config)
