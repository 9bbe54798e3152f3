"""One adapter that changes each projection by exactly the weighted mean of the agents' changes.

The agents' pairs are laid side by side along the rank. Averaging them instead would add cross terms.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from peft import LoraConfig
from safetensors.numpy import save_file

from inference.adapters import ADAPTER_FILES, MAX_RANK, Adapter
from inference.errors import ModelUnavailable
from inference.profile import Profile
from training.base_model import ALPHA, RANK

# The agents' own, so that a learning rate moves a blend as far as it moves an agent.
_SCALE = ALPHA // RANK


def write_blend(agents: Mapping[str, Path], profile: Profile, model: str, folder: Path) -> None:
    total = sum(profile.weights.values())
    parts = [(profile.weights[key] / total, Adapter.load(agents[key]).pairs) for key in profile.ranked()]
    places = parts[0][1].keys()
    if any(pairs.keys() != places for _, pairs in parts):
        raise ModelUnavailable("The agents adapt different layers, so they cannot be blended.")
    tensors: dict[str, np.ndarray] = {}
    for place in places:
        down = np.hstack([share * pairs[place][0] for share, pairs in parts])
        up = np.vstack([pairs[place][1] / _SCALE for _, pairs in parts])
        name = "base_model.model.model.layers.{}.self_attn.{}".format(*place)
        tensors |= {f"{name}.lora_A.weight": down.T.copy(), f"{name}.lora_B.weight": up.T.copy()}
    if (rank := len(up)) > MAX_RANK:
        raise ModelUnavailable(f"These agents’ blend has rank {rank}, and at most {MAX_RANK} can be served.")
    LoraConfig(
        task_type="CAUSAL_LM",
        base_model_name_or_path=model,
        r=rank,
        lora_alpha=rank * _SCALE,
        target_modules=sorted({projection for _, projection in places}),
        layers_to_transform=sorted({layer for layer, _ in places}),
    ).save_pretrained(str(folder))
    save_file(tensors, folder / ADAPTER_FILES[1])
