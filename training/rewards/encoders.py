"""Loading the hub encoders that the reward models and the judge are built on."""

from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer, logging

from inference.errors import ModelUnavailable


def load_encoder(name: str) -> tuple[Any, Any]:
    """Its tokenizer and model."""
    logging.set_verbosity_error()  # or it lists, at length, the task heads that we leave out
    try:
        return AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name, dtype=torch.float32)
    except (OSError, ValueError) as error:
        raise ModelUnavailable(f"Cannot load the encoder “{name}”: {error}") from error
