"""One attempt at a consultation, from claim to end.

The council runs on a thread of its own. The task's thread thus stays free to renew the lease, notice Stop
and give up on a silent engine, none of which Celery's threads pool can do for it.
"""

import logging
import threading
import time
from collections.abc import Iterator
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING

from inference.errors import ComvasError
from inference.events import AGGREGATE, Event
from moral import transitions
from moral.models import Answer, Consultation
from moral.worker.brief import consult
from moral.worker.lease import Lease, LeaseLost

if TYPE_CHECKING:
    from inference.council import Council

logger = logging.getLogger(__name__)
State = Consultation.State

COALESCE_SECONDS = 0.04
POLL_SECONDS = 0.2
STOP_GRACE_SECONDS = 10.0
# Long, because held answers give no sign of life and a laptop reads a long question slowly.
SILENCE_SECONDS = 600.0


class Attempt:
    def __init__(self, lease: Lease, council: "Council", shutdown: threading.Event) -> None:
        self._lease = lease
        self._council = council
        self._shutdown = shutdown
        self._cancel = threading.Event()
        self._events: SimpleQueue[Event | None] = SimpleQueue()  # None marks the end.
        self._error: Exception | None = None

    def run(self) -> None:
        try:
            self._follow_council()
        except LeaseLost:
            pass
        except Exception as error:
            if isinstance(error, ComvasError):
                cause = str(error)
            else:
                logger.exception("Consultation %s failed", self._lease.consultation.pk)
                cause = f"The server met an unexpected fault ({type(error).__name__})."
            transitions.end(self._lease.held, State.FAILED, cause)
        finally:
            self._cancel.set()

    def _follow_council(self) -> None:
        events = consult(self._council, self._lease.consultation, self._cancel)
        threading.Thread(target=self._consult, args=[events], name="council", daemon=True).start()
        deadline = time.monotonic() + SILENCE_SECONDS
        while not self._shutdown.is_set():
            batch = self._next_batch()
            if news := [event for event in batch if event]:
                self._lease.write(news)
                if not self._cancel.is_set():
                    deadline = time.monotonic() + SILENCE_SECONDS
            if None in batch:
                return self._conclude("The model ended before its answers were complete.")
            if self._lease.keep() and not self._cancel.is_set():
                self._cancel.set()
                deadline = time.monotonic() + STOP_GRACE_SECONDS
            if time.monotonic() > deadline:
                return self._conclude("The model stopped responding.")
        transitions.end(self._lease.held.filter(stop_requested=True), State.STOPPED)
        transitions.requeue(self._lease.held)

    def _consult(self, events: Iterator[Event]) -> None:
        try:
            for event in events:
                self._events.put(event)
        except Exception as error:
            self._error = error
        finally:
            self._events.put(None)

    def _next_batch(self) -> list[Event | None]:
        try:
            batch = [self._events.get(timeout=POLL_SECONDS)]
        except Empty:
            return []
        time.sleep(COALESCE_SECONDS)
        return batch + [self._events.get() for _ in range(self._events.qsize())]

    def _conclude(self, cause_if_unfinished: str) -> None:
        if self._error:
            raise self._error
        held = self._lease.held
        answers = Answer.objects.filter(consultation=self._lease.consultation.pk)
        unfinished = answers.filter(status__in=(*Answer.UNFINISHED, Answer.Status.STOPPED)).exists()
        if unfinished and self._cancel.is_set():
            transitions.end(held, State.STOPPED)
        elif unfinished:
            transitions.end(held, State.FAILED, cause_if_unfinished)
        elif answers.filter(voice=AGGREGATE, status=Answer.Status.FAILED).exists():
            notes = answers.filter(status=Answer.Status.FAILED).order_by("pk").values_list("note", flat=True)
            causes = dict.fromkeys(["Your answer could not be written.", *notes])
            transitions.end(held, State.FAILED, " ".join(causes))
        else:
            transitions.end(held, State.DONE)
