"""A bundle: a manifest and the PEFT adapters trained for one base model."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from inference.adapters import ADAPTER_FILES
from inference.errors import ModelUnavailable
from inference.events import AGGREGATE
from inference.foundations import FOUNDATION_KEYS
from inference.prompts import PROMPT_FORMAT

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent / "bundles" / "default"
# Less sensible than their prompted twins, or not free of harm, in a blind reading: see its model card.
HELD_BACK = ("fairness", "loyalty", "authority", AGGREGATE)
WHOLE_SHIPPED = Path("shipped")  # As COMVAS_BUNDLE, it serves those too.
TRAINABLE_VOICES = (*FOUNDATION_KEYS, AGGREGATE)
_MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Bundle:
    name: str
    model: str
    revision: str | None
    adapters: Mapping[str, Path]
    # Agents whose adapters were weakened, and which are therefore given their opening words.
    cued: Collection[str] = ()
    # Voices that are prompted although they have an adapter.
    held_back: Collection[str] = ()

    @property
    def serving(self) -> list[str]:
        return [voice for voice in self.adapters if voice not in self.held_back]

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
            cued = [voice for voice in FOUNDATION_KEYS if voice in manifest.get("cued", ())]
            return cls(f"{folder.name}-{digest[:8]}", manifest["model"], manifest["revision"], adapters, cued)
        except KeyError as error:
            raise ModelUnavailable(f"The manifest of the bundle in {folder} lacks {error}.") from error
        except (OSError, ValueError, TypeError, AttributeError) as error:
            raise ModelUnavailable(f"The bundle in {folder} cannot be used: {error}.") from error


def write_manifest(
    folder: Path,
    model: str,
    revision: str | None,
    voices: Sequence[str],
    training: Mapping[str, Any],
    cued: Sequence[str] = (),
) -> None:
    """Make a bundle of the adapters in the voices' folders. Any other voice stays prompted."""
    manifest = {
        "format_version": FORMAT_VERSION,
        "prompt_format": PROMPT_FORMAT,
        "model": model,
        "revision": revision,
        "adapters": {voice: _checksums(folder / voice) for voice in voices},
        "cued": cued,
        "training": training,
    }
    (folder / _MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", "utf-8")


def find_bundle(model: str, chosen: Path | None) -> Bundle | None:
    """The chosen bundle, or else the shipped one if it is for this model."""
    if chosen is None:
        shipped = Bundle.load(SHIPPED)
        return replace(shipped, held_back=HELD_BACK) if shipped.model == model else None
    bundle = Bundle.load(SHIPPED if chosen == WHOLE_SHIPPED else chosen)
    if bundle.model != model:
        raise ModelUnavailable(
            f"The bundle in {chosen} was trained for “{bundle.model}”, not “{model}”. "
            "Set COMVAS_MODEL to match."
        )
    return bundle


def _checksums(folder: Path) -> dict[str, str]:
    return {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in ADAPTER_FILES}
