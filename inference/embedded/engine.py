"""The engine's thread, which requests join and leave between steps."""

import logging
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue
from weakref import WeakKeyDictionary

from onnxruntime.capi.onnxruntime_pybind11_state import Fail, RuntimeException
from safetensors import SafetensorError

from inference.adapters import Adapter
from inference.chat import ChatTokenizer
from inference.embedded.admission import admit
from inference.embedded.batch import Batch
from inference.embedded.model import Model
from inference.embedded.preambles import Preambles
from inference.embedded.prepare import prepare_model
from inference.embedded.row import Row
from inference.engine import Crowded, Output, Request, require_room
from inference.errors import ModelUnavailable
from inference.events import PERSONAL
from inference.guesser.guesser import Guesser, find_guesser
from inference.names import adapter_name

logger = logging.getLogger(__name__)
_CLOSED = "The model was shut down."


class EmbeddedEngine(Crowded):
    def __init__(self, model: str, adapters: Mapping[str, Path] = {}, revision: str | None = None) -> None:
        self.model = model
        folder = prepare_model(model, revision)
        self._adapters = set(adapters)
        try:
            self.tokenizer = ChatTokenizer(folder)
            runner = Model(folder, {name: Adapter.load(path) for name, path in adapters.items()})
            guesser = Guesser(runner.embeddings, self.tokenizer.end_id, find_guesser(model, folder))
        except (OSError, EOFError, ValueError, SafetensorError, Fail, RuntimeException) as error:
            raise ModelUnavailable(
                f"The prepared model could not be loaded ({error}). Delete {folder} and start again."
            ) from error
        self._runner = runner
        self._visits: dict[object, tuple[str, Adapter]] = {}
        self._batch = Batch(runner, Preambles(runner, folder / "preambles"), guesser)
        self._waiting: list[Row] = []
        self._arrivals: WeakKeyDictionary[SimpleQueue[Output], int] = WeakKeyDictionary()
        self._submissions = 0
        self._closed = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="engine", daemon=True)
        self._thread.start()

    def submit(self, requests: Sequence[Request], outputs: SimpleQueue[Output]) -> None:
        rows = [Row(request, outputs, self.tokenizer) for request in requests]
        with self._changed:
            loaded = self._adapters | self._guests().keys()
        for row in rows:
            if row.request.adapter and row.request.adapter not in loaded:
                raise ModelUnavailable(f"The adapter “{row.request.adapter}” is not loaded.")
            require_room(row.request, row.prompt, self._runner.architecture.context)
        with self._changed:
            if self._closed:
                raise ModelUnavailable(_CLOSED)
            self._submissions += 1
            self._arrivals.setdefault(outputs, self._submissions)
            # A consultation's later requests keep its place in the queue.
            self._waiting = sorted(self._waiting + rows, key=lambda row: self._arrivals[row.outputs])
            self._changed.notify()

    def require_fit(self, request: Request) -> None:
        require_room(request, self.tokenizer.encode(request.prompt), self._runner.architecture.context)

    def cancel(self, request: Request) -> None:
        with self._changed:
            for row in self._rows():
                if row.request is request:
                    row.over = True

    @contextmanager
    def serving(self, adapter: Path) -> Iterator[str]:
        guest, name = Adapter.load(adapter), adapter_name(PERSONAL, adapter)
        self._runner.check_guest(name, guest)
        visit = object()
        with self._changed:
            self._visits[visit] = name, guest
        try:
            yield name
        finally:
            with self._changed:
                del self._visits[visit]
                self._changed.notify()

    def check(self) -> None:
        if self._closed:
            raise ModelUnavailable(_CLOSED)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join()

    def _guests(self) -> dict[str, Adapter]:
        return dict(self._visits.values())

    def _rows(self) -> list[Row]:
        return [*self._waiting, *self._batch.readings]

    def _run(self) -> None:
        while not self._closed:
            try:
                if self._refill():
                    self._batch.step()
            except Exception as error:  # the thread must outlive any one batch
                logger.exception("A step of the engine failed")
                self._fail_all(f"The model failed while answering ({type(error).__name__}).")
        self._fail_all(_CLOSED)

    def _refill(self) -> bool:
        """Update the batch. With nothing to do, sleep until that changes and return False."""
        with self._changed:
            guests = self._guests()
            for row in self._rows():
                if row.request.adapter not in (None, *self._adapters, *guests):
                    row.end(Output(row.request, "The personal model was put away.", "error"))
            self._batch.drop_ended()
            self._batch.host(guests)
            self._waiting = [row for row in self._waiting if not row.over]
            self._batch.add(admit(self._waiting, self._batch.readings))
            self._waiting = [row for row in self._waiting if row not in self._batch.readings]
            if self._batch.readings:
                return True
            if not self._closed:
                self._changed.wait()
            return False

    def _fail_all(self, cause: str) -> None:
        with self._changed:
            for row in self._rows():
                row.end(Output(row.request, cause, "error"))
