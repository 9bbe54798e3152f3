"""Tells an engine's fault from a model's miss. The council reports both as a failed answer."""

from collections.abc import Sequence
from queue import SimpleQueue
from typing import Any

from inference.engine import ChatOnly, Engine, Output, Request
from inference.errors import ComvasError


class WatchedEngine:
    """Passes all on to the engine, and notes the cause of each request that it refuses or breaks off."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.faults: list[str] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)

    def submit(self, requests: Sequence[Request], outputs: SimpleQueue[Output]) -> None:
        try:
            self._engine.submit(requests, _Tap(outputs, self.faults))
        except ComvasError as error:
            self.faults.append(str(error))
            raise


class _WatchedChat(WatchedEngine, ChatOnly):
    pass


class _Tap(SimpleQueue[Output]):
    def __init__(self, outputs: SimpleQueue[Output], faults: list[str]) -> None:
        self._outputs = outputs
        self._faults = faults

    def put(self, item: Output, block: bool = True, timeout: float | None = None) -> None:
        if item.end == "error":
            self._faults.append(item.text)
        self._outputs.put(item)


def watched(engine: Engine) -> WatchedEngine:
    return (_WatchedChat if isinstance(engine, ChatOnly) else WatchedEngine)(engine)
