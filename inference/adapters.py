"""Reads standard PEFT LoRA adapters, and says which layers ours touch."""

import json
import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from inference.errors import ModelUnavailable

MAX_RANK = 64  # The most that both engines serve.
PROJECTIONS = ("q_proj", "k_proj", "v_proj", "o_proj")
ADAPTER_FILES = ("adapter_config.json", "adapter_model.safetensors")
_TENSOR = re.compile(rf".*\.layers\.(\d+)\.self_attn\.({'|'.join(PROJECTIONS)})\.lora_[AB]\.weight")
_UNSUPPORTED = ("use_dora", "rank_pattern", "alpha_pattern", "alora_invocation_tokens", "modules_to_save")


def first_adapted_layer(layers: int) -> int:
    """Our adapters leave the lower 40% alone, so that all voices share one reading of the question."""
    return layers * 2 // 5


@dataclass(frozen=True)
class Adapter:
    """For each (layer, projection), the pair that adds `x @ down @ up`."""

    pairs: dict[tuple[int, str], tuple[np.ndarray, np.ndarray]]

    @classmethod
    def load(cls, folder: Path) -> "Adapter":
        import ml_dtypes  # noqa: F401  (teaches numpy bfloat16, and would add half a second to every command)

        try:
            config = json.loads((folder / ADAPTER_FILES[0]).read_bytes())
            tensors = load_file(folder / ADAPTER_FILES[1])
        except (OSError, ValueError, SafetensorError) as error:
            raise ModelUnavailable(f"Cannot read the adapter in {folder}: {error}") from error
        matches = [_TENSOR.fullmatch(name) for name in tensors]
        if not matches or not all(matches) or any(map(config.get, _UNSUPPORTED)):
            raise ModelUnavailable(
                f"The adapter in {folder} is not a plain LoRA on the attention projections "
                f"({', '.join(PROJECTIONS)})."
            )
        scale = config["lora_alpha"] / (math.sqrt(config["r"]) if config.get("use_rslora") else config["r"])
        return cls(
            {
                (int(match[1]), match[2]): (
                    tensors[match[0]].astype(np.float32).T,
                    tensors[match[0].replace("lora_A", "lora_B")].astype(np.float32).T * scale,
                )
                for match in matches
                if match and ".lora_A." in match[0]
            }
        )
