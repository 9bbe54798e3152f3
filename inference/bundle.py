"""A bundle: a manifest and the PEFT adapters trained for one base model."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inference.adapters import ADAPTER_FILES
from inference.errors import ModelUnavailable
from inference.events import AGGREGATE
from inference.foundations import FOUNDATION_KEYS
from inference.prompts import PROMPT_FORMAT

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent / "bundles" / "default"
TRAINABLE_VOICES = (*FOUNDATION_KEYS, AGGREGATE)
_MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Bundle:
    name: str
    model: str
    revision: str | None
    adapters: Mapping[str, Path]

    @classmethod
    def load(cls, folder: Path) -> "Bundle":
        try:
            manifest = json.loads((folder / _MANIFEST).read_bytes())
            formats = manifest["format_version"], manifest["prompt_format"]
            if formats != (FORMAT_VERSION, PROMPT_FORMAT):
                raise ValueError("it was made by a newer release of ComVas")
            for voice, checksums in manifest["adapters"].items():
                if voice not in TRAINABLE_VOICES:
                    raise ValueError(f"“{voice}” is not a voice")
                if checksums != _checksums(folder / voice):
                    raise ValueError(f"the files of “{voice}” do not match their checksums")
            digest = hashlib.sha256(json.dumps(manifest["adapters"], sort_keys=True).encode()).hexdigest()
            adapters = {voice: folder / voice for voice in manifest["adapters"]}
            return cls(f"{folder.name}-{digest[:8]}", manifest["model"], manifest["revision"], adapters)
        except KeyError as error:
            raise ModelUnavailable(f"The manifest of the bundle in {folder} lacks {error}.") from error
        except (OSError, ValueError, TypeError, AttributeError) as error:
            raise ModelUnavailable(f"The bundle in {folder} cannot be used: {error}.") from error


def write_manifest(
    folder: Path, model: str, revision: str | None, voices: Sequence[str], training: Mapping[str, Any]
) -> None:
    """Make a bundle of the adapters in the voices' folders. Any other voice stays prompted."""
    manifest = {
        "format_version": FORMAT_VERSION,
        "prompt_format": PROMPT_FORMAT,
        "model": model,
        "revision": revision,
        "adapters": {voice: _checksums(folder / voice) for voice in voices},
        "training": training,
    }
    (folder / _MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", "utf-8")


def find_bundle(model: str, chosen: Path | None) -> Bundle | None:
    """The chosen bundle, or else the shipped one if it is for this model."""
    if chosen is None:
        shipped = Bundle.load(SHIPPED) if SHIPPED.exists() else None
        return shipped if shipped and shipped.model == model else None
    bundle = Bundle.load(chosen)
    if bundle.model != model:
        raise ModelUnavailable(
            f"The bundle in {chosen} was trained for “{bundle.model}”, not “{model}”. "
            "Set COMVAS_MODEL to match."
        )
    return bundle


def _checksums(folder: Path) -> dict[str, str]:
    return {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in ADAPTER_FILES}
