"""Finds a model's files: in a folder, in the hub's cache, or by downloading them."""

from collections.abc import Sequence
from pathlib import Path

from inference.errors import ModelUnavailable

SMALL_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
WEIGHT_FILES = "model*.safetensors*"


def fetch(name: str, patterns: Sequence[str], revision: str | None = None) -> Path:
    folder = Path(name).expanduser()
    if folder.is_dir():
        return folder

    from huggingface_hub import snapshot_download  # slow to import, and a prepared model never needs it

    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=list(patterns)))
    except Exception as error:  # the hub client lets its HTTP library's errors through
        raise ModelUnavailable(
            f"The model “{name}” is not a folder, and could not be downloaded from Hugging Face "
            f"({type(error).__name__}). Check the name in COMVAS_MODEL, the connection and the free disk "
            "space, then start again."
        ) from error
