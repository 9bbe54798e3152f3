"""The `openai` client on an event loop of its own, with every fault turned into a cause fit for users.

A server's error text may quote the prompt, so it is never passed on, nor chained to an exception.
"""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from concurrent.futures import CancelledError
from contextlib import asynccontextmanager, contextmanager
from typing import Any, TypeVar

import httpx2
import openai

from inference.errors import ModelUnavailable
from inference.server.address import Address

logging.getLogger("httpx2").setLevel(logging.WARNING)  # It would log every request and health check.

CLOSED = "The model was shut down."
SILENT = "The model server stopped responding."
FAILED = "The model server failed while answering."
GARBLED = "The model server's reply was not in the OpenAI format."
_CONNECT_SECONDS = 5
_HEADERS = ("host", "accept", "content-type", "content-length")
_REFUSALS = {
    400: "The model server refused the request. The question may be too long for its model.",
    401: "The model server did not accept the API key.",
    403: "The model server did not accept the API key.",
    404: "The model server does not have the model or adapter that was asked for.",
    429: "The model server is too busy.",
    503: "The model server is not ready.",
}

Json = dict[str, Any]
Result = TypeVar("Result")


class Refused(ModelUnavailable):
    def __init__(self, status: int) -> None:
        super().__init__(_REFUSALS.get(status, f"The model server failed (HTTP {status})."))
        self.status = status


class Connection:
    def __init__(self, address: Address, patience: float) -> None:
        """`patience` is how many seconds of silence make a stall."""
        self.address = address
        self.patience = patience
        http = httpx2.AsyncClient(
            # One connection a request: none waits for the pool, and none is stale after a restart.
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
            event_hooks={"request": [self._set_headers]},
            trust_env=False,  # A proxy meant for the internet must not get the questions.
        )
        self._client = openai.AsyncOpenAI(
            base_url=address.url,
            api_key="unused",
            http_client=http,
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
        )
        self._closed = False
        self._closing = threading.Lock()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="model-server", daemon=True)
        self._thread.start()

    def soon(self, function: Callable[..., object], *arguments: Any) -> None:
        """Call it on the loop, from any thread."""
        with self._closing:
            if self._closed:
                raise ModelUnavailable(CLOSED)
            self._loop.call_soon_threadsafe(function, *arguments)

    def run(self, work: Coroutine[Any, Any, Result]) -> Result:
        """Run it on the loop, from any other thread, and wait."""
        with self._closing:
            if self._closed:
                work.close()
                raise ModelUnavailable(CLOSED)
            future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        except CancelledError:
            raise ModelUnavailable(CLOSED) from None

    async def models(self) -> dict[str, Json]:
        response = await self.get("/models")
        with plain_faults():
            return {card["id"]: card for card in response.json()["data"] or ()}

    async def get(self, path: str) -> httpx2.Response:
        with plain_faults():
            async with asyncio.timeout(self.patience):
                return await self._client.get(path, cast_to=httpx2.Response)

    async def post(self, path: str, body: Json, seconds: float | None = None) -> httpx2.Response:
        with plain_faults():
            async with asyncio.timeout(seconds or self.patience):
                return await self._client.post(path, body=body, cast_to=httpx2.Response)

    @asynccontextmanager
    async def stream(self, path: str, body: Json) -> AsyncIterator[AsyncIterator[Any]]:
        """Plain dictionaries: the client's typed requests and chunks cost more than all the rest."""
        with plain_faults():
            async with await self._client.post(
                path, body=body, cast_to=object, stream=True, stream_cls=openai.AsyncStream[object]
            ) as chunks:
                yield chunks

    def close(self) -> None:
        with self._closing:
            if self._closed:
                return
            self._closed = True
        asyncio.run_coroutine_threadsafe(self._wind_up(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _wind_up(self) -> None:
        while tasks := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=1)
        await self._loop.shutdown_asyncgens()
        await self._client.close()

    async def _set_headers(self, request: httpx2.Request) -> None:
        """The client adds headers from OPENAI_* variables, which are meant for another service."""
        request.headers = httpx2.Headers({n: v for n, v in request.headers.items() if n in _HEADERS})
        if self.address.authorization:
            request.headers["authorization"] = self.address.authorization


@contextmanager
def plain_faults() -> Iterator[None]:
    try:
        yield
    except openai.APIStatusError as error:
        raise Refused(error.status_code) from None
    except (openai.APIConnectionError, httpx2.HTTPError):
        raise ModelUnavailable("The model server cannot be reached.") from None
    except openai.APIError:  # an error event, after HTTP 200
        raise ModelUnavailable(FAILED) from None
    except TimeoutError:
        raise ModelUnavailable(SILENT) from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ModelUnavailable(GARBLED) from None
