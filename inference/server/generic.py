"""An engine for any server with OpenAI's chat API, such as Ollama or llama.cpp. It has no adapters."""

import re
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractContextManager, asynccontextmanager
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from inference.engine import ChatOnly, Output, Request
from inference.errors import ModelUnavailable
from inference.server.connection import Connection, Json
from inference.server.streams import Streams

_NO_ADAPTERS = "This model server cannot use trained adapters. They need vLLM or the embedded engine."
_TRUST_SECONDS = 10
_MODELS_NAMED = 10
_MARKUP = re.compile(r"[<\[](?=\S)")


class GenericEngine(ChatOnly):
    def __init__(self, connection: Connection, model: str) -> None:
        self.model = model
        self._connection = connection
        self._streams = Streams(connection, self._open_stream, _text_of)
        self._trusted_until = 0.0

    def submit(self, requests: Sequence[Request], outputs: SimpleQueue[Output]) -> None:
        self._streams.submit({request: self._body(request) for request in requests}, outputs)

    def require_fit(self, request: Request) -> None:
        """Only the server can count its tokens."""

    def cancel(self, request: Request) -> None:
        self._streams.cancel(request)

    def serving(self, adapter: Path) -> AbstractContextManager[str]:
        raise ModelUnavailable(_NO_ADAPTERS)

    def check(self) -> None:
        self._connection.run(self._require_model())

    def close(self) -> None:
        self._connection.close()

    async def _require_model(self) -> None:
        """llama.cpp answers with the model that it has, whichever is asked for."""
        self._trusted_until = 0.0
        served = list(await self._connection.models())
        if self.model not in served:
            names = ", ".join(served[:_MODELS_NAMED]) or "none"
            raise ModelUnavailable(
                f"The model server does not have “{self.model}”. Its models include: {names}."
            )
        self._trusted_until = time.monotonic() + _TRUST_SECONDS

    @asynccontextmanager
    async def _open_stream(self, body: Json) -> AsyncIterator[Any]:
        if time.monotonic() > self._trusted_until:
            await self._require_model()
        async with self._connection.stream("/chat/completions", body) as chunks:
            yield chunks

    def _body(self, request: Request) -> Json:
        if request.adapter:
            raise ModelUnavailable(_NO_ADAPTERS)
        if request.prompt.opening:
            raise ModelUnavailable("This model server cannot continue an answer that is already begun.")
        return {
            "model": self.model,
            "messages": [{"role": role, "content": defused(text)} for role, text in request.prompt.messages],
            "max_tokens": request.max_tokens,
            "temperature": request.temperature,
            "seed": request.seed,
            "stream": True,
        }


def defused(text: str) -> str:
    """The server would obey a typed <|im_end|> or [INST]. With a space after the bracket, it is text."""
    return _MARKUP.sub(r"\g<0> ", text)


def _text_of(choice: Json) -> str | None:
    """None for a chunk that only announces the role: some servers send it while the request is queued."""
    delta = choice.get("delta") or {}
    wrote = any(value for key, value in delta.items() if key != "role")
    return delta.get("content") or "" if wrote else None
