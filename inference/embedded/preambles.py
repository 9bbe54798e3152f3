"""Fixed preambles, read once. They hold nothing that a user typed."""

import hashlib
import logging
import os
from contextlib import suppress
from pathlib import Path

from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from inference.embedded.graph import activation_levels
from inference.embedded.model import Model, Reading

logger = logging.getLogger(__name__)
MEMORY_TOKENS = 2400
DISK_BYTES = 600e6
# A shorter one is read about as quickly as it is loaded.
SAVED_FROM_TOKENS = 100


class Preambles:
    """The most recently used stay in memory. The base model's long ones are saved for the next start."""

    def __init__(self, model: Model, folder: Path) -> None:
        self._model = model
        self._folder = folder
        self._kept: dict[tuple[str | None, tuple[int, ...]], Reading] = {}

    def lenders(self, adapter: str | None, tokens: list[int]) -> list[Reading]:
        if (adapter, tuple(tokens)) not in self._kept and (file := self._file(adapter, tokens)):
            with suppress(OSError, SafetensorError):  # It will be read, and saved afresh.
                self._hold(self._load(file, tokens))
        return list(self._kept.values())

    def keep(self, reading: Reading, tokens: list[int]) -> None:
        kept = self._kept.pop((reading.adapter, tuple(tokens)), None)
        if kept is None:
            kept = self._model.new_reading(tokens, reading.adapter, len(tokens))
            kept.borrow_lower(reading, len(tokens))
            kept.upper.copy_from(reading.upper, len(tokens))
            if file := self._file(reading.adapter, tokens):
                self._save(file, kept)
        self._hold(kept)

    def _hold(self, reading: Reading) -> None:
        self._kept[reading.adapter, tuple(reading.tokens)] = reading
        while sum(len(one.tokens) for one in self._kept.values()) > MEMORY_TOKENS:
            del self._kept[next(iter(self._kept))]

    def _file(self, adapter: str | None, tokens: list[int]) -> Path | None:
        if adapter or not SAVED_FROM_TOKENS <= len(tokens) <= MEMORY_TOKENS:
            return None
        identity = tokens, self._model.adapted_layers, activation_levels()
        return self._folder / hashlib.sha256(repr(identity).encode()).hexdigest()[:32]

    def _load(self, file: Path, tokens: list[int]) -> Reading:
        arrays, reading = load_file(file), self._model.new_reading(tokens, None, len(tokens))
        reading.lower.array, reading.upper.array = arrays["lower"], arrays["upper"]
        reading.hidden = arrays["hidden"]
        reading.lower.length = reading.upper.length = len(tokens)
        return reading

    def _save(self, file: Path, reading: Reading) -> None:
        partial = file.with_suffix(f".{os.getpid()}")
        try:
            self._folder.mkdir(exist_ok=True)
            arrays = {"lower": reading.lower.array, "upper": reading.upper.array, "hidden": reading.hidden}
            save_file(arrays, partial)
            partial.replace(file)
            files = sorted(self._folder.iterdir(), key=lambda one: one.stat().st_mtime_ns)
            while sum(one.stat().st_size for one in files) > DISK_BYTES:
                files.pop(0).unlink()
        except (OSError, SafetensorError) as error:
            logger.warning("A preamble could not be saved, so the next start will be slower: %s", error)
