"""Plain transformers and PEFT as the peer, with rows of different adapters in one batch."""

import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from transformers import GenerationConfig

from training.base_model import BaseModel, with_adapters
from training.bench.peer import Call
from training.generation import left_padded

_NO_ADAPTER = "__base__"


class TransformersPeer:
    name = "transformers"
    overlaps = False

    def __init__(self, base: BaseModel, adapters: Mapping[str, Path]) -> None:
        self._model = with_adapters(base.load(), adapters)
        self._has_adapters = bool(adapters)
        self._end_id = base.tokenizer.end_id
        self._turn = threading.Lock()  # PEFT's mixed batches are not thread-safe.

    def write(self, calls: Sequence[Call]) -> None:
        """A batch goes on until its longest answer ends."""
        length = max(call.request.max_tokens for call in calls)
        settings = GenerationConfig(min_new_tokens=length, max_new_tokens=length, pad_token_id=self._end_id)
        inputs = left_padded([call.prompt for call in calls], self._end_id, self._model.device)
        names = [call.request.adapter or _NO_ADAPTER for call in calls]
        with self._turn:
            self._model.generate(
                **inputs, generation_config=settings, **{"adapter_names": names} if self._has_adapters else {}
            )

    def close(self) -> None:
        del self._model
