"""The shape of a model that the embedded engine can run."""

import json
from dataclasses import dataclass
from pathlib import Path

from inference.errors import ModelUnavailable

MODEL_TYPES = ("granite", "llama")
MAX_CONTEXT = 8192


@dataclass(frozen=True)
class Architecture:
    layers: int
    width: int
    mlp_width: int
    heads: int
    kv_heads: int
    head_size: int
    context: int
    rope_base: float
    norm_epsilon: float
    tied_embeddings: bool
    embedding_scale: float
    attention_scale: float
    residual_scale: float
    logit_scale: float

    @classmethod
    def read(cls, folder: Path) -> "Architecture":
        config = json.loads((folder / "config.json").read_bytes())
        kind = config.get("model_type")
        if kind not in MODEL_TYPES:
            raise ModelUnavailable(
                f"The embedded engine runs {' and '.join(MODEL_TYPES)} models, and this one is “{kind}”."
            )
        head_size = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
        rope = config.get("rope_scaling") or config.get("rope_parameters") or {}
        unsupported = {
            "scaled rotary positions": rope.get("rope_type", rope.get("type", "default")) != "default",
            "biases": config.get("attention_bias") or config.get("mlp_bias"),
            "an activation other than SiLU": config.get("hidden_act", "silu") != "silu",
            "weights that are already quantised": config.get("quantization_config"),
            "a head size that is no multiple of 16": head_size % 16,
        }
        for feature, present in unsupported.items():
            if present:
                raise ModelUnavailable(f"The embedded engine cannot run a model with {feature}.")
        return cls(
            layers=config["num_hidden_layers"],
            width=config["hidden_size"],
            mlp_width=config["intermediate_size"],
            heads=config["num_attention_heads"],
            kv_heads=config.get("num_key_value_heads") or config["num_attention_heads"],
            head_size=head_size,
            context=min(config["max_position_embeddings"], MAX_CONTEXT),
            rope_base=rope.get("rope_theta") or config.get("rope_theta", 10000.0),
            norm_epsilon=config["rms_norm_eps"],
            tied_embeddings=config.get("tie_word_embeddings", False),
            embedding_scale=config.get("embedding_multiplier", 1.0),
            attention_scale=float(config.get("attention_multiplier", head_size**-0.5)),
            residual_scale=config.get("residual_multiplier", 1.0),
            logit_scale=1 / config.get("logits_scaling", 1.0),
        )
