"""What engines call the base model and the adapters.

A name says exactly which weights it stands for, so a server with other weights answers 404, and its
prefix cache, which is keyed by name, never mixes two adapters.
"""

import hashlib
from pathlib import Path

from inference.adapters import ADAPTER_FILES


def base_name(model: str, revision: str | None) -> str:
    return f"{model}@{revision}" if revision else model


def adapter_name(voice: str, folder: Path) -> str:
    digest = hashlib.sha256()
    for file in ADAPTER_FILES:
        digest.update((folder / file).read_bytes())
    return f"{voice}-{digest.hexdigest()[:16]}"
