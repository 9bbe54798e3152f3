"""The environment variables that choose the model, read in one place."""

import os
from pathlib import Path

from platformdirs import user_data_path

from inference.errors import InvalidInput

DEFAULT_MODEL = "ibm-granite/granite-3.3-2b-instruct"
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def home() -> Path:
    """The data folder, private to its owner."""
    folder = Path(os.environ.get("COMVAS_HOME") or user_data_path("comvas")).expanduser().absolute()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def adapters_folder() -> Path:
    """Where personal adapters lie while an engine serves them."""
    folder = home() / "adapters"
    folder.mkdir(exist_ok=True)
    return folder


def model_name() -> str:
    return os.environ.get("COMVAS_MODEL") or DEFAULT_MODEL


def bundle_folder() -> Path | None:
    folder = os.environ.get("COMVAS_BUNDLE")
    return Path(folder).expanduser() if folder else None


def threads() -> int:
    """Cores for the embedded engine; 0 means all."""
    value = os.environ.get("COMVAS_THREADS") or "0"
    if not value.isdecimal():
        raise InvalidInput(f"COMVAS_THREADS must be a whole number, not “{value}”.")
    return int(value)
