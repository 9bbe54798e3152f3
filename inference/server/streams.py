"""The requests in flight to one server. Each ends with exactly one last output, unless it is cancelled."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass, field
from queue import SimpleQueue
from time import monotonic
from typing import Any, Literal

from inference.engine import Output, Request
from inference.errors import ModelUnavailable
from inference.server.connection import CLOSED, FAILED, SILENT, Connection, Json

logger = logging.getLogger(__name__)
_WATCH_SECONDS = 0.25


@dataclass(eq=False)
class _Stream:
    request: Request
    outputs: SimpleQueue[Output]
    heard_at: float
    started: bool = False
    over: bool = False
    task: asyncio.Task[None] = field(init=False)

    def end(self, text: str, end: Literal["stop", "length", "error"]) -> None:
        if not self.over:
            self.over = True
            self.outputs.put(Output(self.request, text, end))


class Streams:
    """`submit` and `cancel` are for any thread; all else happens on the connection's loop."""

    def __init__(
        self,
        connection: Connection,
        open_stream: Callable[[Json], AbstractAsyncContextManager[Any]],
        text_of: Callable[[Json], str | None],
    ) -> None:
        self._connection = connection
        self._open_stream = open_stream
        self._text_of = text_of
        self._open: dict[Request, _Stream] = {}
        self._batches: list[list[_Stream]] = []
        self._watcher: asyncio.Task[None] | None = None

    def submit(self, bodies: Mapping[Request, Json], outputs: SimpleQueue[Output]) -> None:
        self._connection.soon(self._start, bodies, outputs)

    def cancel(self, request: Request) -> None:
        with suppress(ModelUnavailable):
            self._connection.soon(self._drop, request)

    def _start(self, bodies: Mapping[Request, Json], outputs: SimpleQueue[Output]) -> None:
        batch = [_Stream(request, outputs, monotonic()) for request in bodies]
        for stream in batch:
            self._open[stream.request] = stream
            stream.task = asyncio.create_task(self._relay(stream, bodies[stream.request]))
        self._batches.append(batch)
        if not self._watcher or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())

    def _drop(self, request: Request) -> None:
        """Closing the connection is what makes the server stop."""
        if stream := self._open.pop(request, None):
            stream.over = True
            stream.task.cancel()

    async def _relay(self, stream: _Stream, body: Json) -> None:
        try:
            async with self._open_stream(body) as chunks:
                async for chunk in chunks:
                    if chunk["choices"]:
                        self._take(stream, chunk["choices"][0])
                    if stream.over:
                        break
            stream.end("The model server broke off its answer.", "error")
        except ModelUnavailable as error:
            stream.end(str(error), "error")
        except Exception as error:  # Whatever happens, the consultation must hear of it.
            logger.error("A stream from the model server failed with %s", type(error).__name__)
            stream.end(FAILED, "error")
        finally:
            stream.end(CLOSED, "error")
            self._open.pop(stream.request, None)

    def _take(self, stream: _Stream, choice: Json) -> None:
        text, reason = self._text_of(choice), choice.get("finish_reason")
        if text is not None:
            stream.heard_at, stream.started = monotonic(), True
        if reason in ("stop", "length"):
            stream.end(text or "", reason)
        elif reason:  # such as "abort" or "content_filter"
            stream.end(FAILED, "error")
        elif text and not stream.over:
            stream.outputs.put(Output(stream.request, text))

    async def _watch(self) -> None:
        """End stalled streams. One yet to start is only queued, as long as those ahead of it move."""
        while self._batches:
            await asyncio.sleep(_WATCH_SECONDS)
            moved_at, limit = 0.0, monotonic() - self._connection.patience
            for batch in self._batches:
                moved_at = max([moved_at, *(stream.heard_at for stream in batch if stream.started)])
                for stream in batch:
                    if not stream.started:
                        stream.heard_at = max(stream.heard_at, moved_at)
                    if stream.heard_at < limit and not stream.over:
                        stream.end(SILENT, "error")
                        self._drop(stream.request)
            self._batches = [batch for batch in self._batches if not all(one.over for one in batch)]
