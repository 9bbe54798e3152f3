"""The engine for vLLM, which holds the base model once and applies each request's adapter.

Prompts go as token ids, so they are exactly those of training and of the embedded engine.
"""

import secrets
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AbstractContextManager, asynccontextmanager
from operator import itemgetter
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from inference.chat import ChatTokenizer
from inference.engine import MIN_P, Output, Request, require_room
from inference.errors import ModelUnavailable
from inference.hub import SMALL_FILES, fetch
from inference.server.connection import Connection, Json
from inference.server.inspection import Inspector
from inference.server.loans import Loans, require_servable
from inference.server.streams import Streams

# Left out, these would come from the model's generation_config.json.
_SAMPLING = {"min_p": MIN_P, "top_p": 1.0, "top_k": 0, "repetition_penalty": 1.0}


class VllmEngine:
    def __init__(
        self,
        connection: Connection,
        model: str,
        adapters: Mapping[str, Path] = {},
        revision: str | None = None,
    ) -> None:
        """Raises ModelUnavailable unless the server has this model and really applies these adapters."""
        self.model = model
        for folder in adapters.values():
            require_servable(folder)
        try:
            self.tokenizer = ChatTokenizer(fetch(model, SMALL_FILES, revision))
        except (OSError, ValueError, KeyError) as error:
            raise ModelUnavailable(f"The tokenizer of “{model}” could not be read: {error}") from error
        self._connection = connection
        self._inspector = Inspector(connection, self.tokenizer, model, revision, adapters)
        self._loans = Loans(connection, self._inspector)
        self._streams = Streams(connection, self._open_stream, itemgetter("text"))
        self.check()
        self._loans.end_abandoned()

    def submit(self, requests: Sequence[Request], outputs: SimpleQueue[Output]) -> None:
        self._streams.submit({request: self._body(request) for request in requests}, outputs)

    def require_fit(self, request: Request) -> None:
        require_room(request, self.tokenizer.encode(request.prompt), self._inspector.context)

    def cancel(self, request: Request) -> None:
        self._streams.cancel(request)

    def serving(self, adapter: Path) -> AbstractContextManager[str]:
        return self._loans.lend(adapter)

    def check(self) -> None:
        self._connection.run(self._inspector.check())

    def close(self) -> None:
        self._connection.close()

    def _body(self, request: Request) -> Json:
        tokens = self.tokenizer.encode(request.prompt)
        require_room(request, tokens, self._inspector.context)
        return _SAMPLING | {
            "model": self._served_name(request.adapter),
            "prompt": tokens,
            "max_tokens": request.max_tokens,
            "min_tokens": request.min_tokens,
            "temperature": request.temperature,
            "seed": request.seed % 2**63,
            "stop_token_ids": sorted(self.tokenizer.special_ids),
            # Without it, a quick first word would tell one user what another has asked.
            "cache_salt": secrets.token_urlsafe(),
            "stream": True,
        }

    def _served_name(self, adapter: str | None) -> str:
        if not adapter:
            return self._inspector.base
        if name := self._inspector.adapters.get(adapter) or self._loans.alias(adapter):
            return name
        raise ModelUnavailable(f"The adapter “{adapter}” is not loaded.")

    @asynccontextmanager
    async def _open_stream(self, body: Json) -> AsyncIterator[Any]:
        await self._inspector.require_approval()
        async with self._connection.stream("/completions", body) as chunks:
            yield chunks
