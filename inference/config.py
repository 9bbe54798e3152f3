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
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def chosen_model() -> str:
    return os.environ.get("COMVAS_MODEL", "")


def model_name() -> str:
    return chosen_model() or DEFAULT_MODEL


def bundle_folder() -> Path | None:
    folder = os.environ.get("COMVAS_BUNDLE")
    return Path(folder).expanduser() if folder else None


def threads() -> int:
    """Cores for the embedded engine; 0 means all."""
    return _whole_number("COMVAS_THREADS", 0)


def engine_url() -> str:
    return os.environ.get("COMVAS_ENGINE_URL", "").strip()


def engine_key() -> str:
    return os.environ.get("COMVAS_ENGINE_KEY", "").strip()


def engine_patience() -> int:
    """Seconds of silence from a model server that count as a stall."""
    seconds = _whole_number("COMVAS_ENGINE_PATIENCE", 20)
    if not seconds:
        raise InvalidInput("COMVAS_ENGINE_PATIENCE must be at least 1.")
    return seconds


def base_models() -> dict[str, str]:
    """More models for the baselines, each with its server's address."""
    entries = [
        entry.partition("=") for entry in os.environ.get("COMVAS_BASE_MODELS", "").replace(",", " ").split()
    ]
    models = {name: url for name, _, url in entries if name and url and "://" not in name}
    if len(models) != len(entries):
        # An entry may hold a key, so none is quoted.
        raise InvalidInput(
            "COMVAS_BASE_MODELS needs a list of MODEL=ADDRESS that names each model once, "
            "such as llama3.2:3b=http://127.0.0.1:11434."
        )
    return models


def _whole_number(variable: str, default: int) -> int:
    value = os.environ.get(variable) or str(default)
    if not value.isdecimal():
        raise InvalidInput(f"{variable} must be a whole number, not “{value}”.")
    return int(value)
