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

from django.db import InterfaceError, OperationalError, connection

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

# The voices of one engine step arrive together and share a write; a fast engine's steps share one too.
GATHER_SECONDS = 0.01
WRITE_EVERY_SECONDS = 0.04
POLL_SECONDS = 0.5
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
        self._failed = False
        self._gathered_at = 0.0

    def run(self) -> bool:
        """Returns False if the consultation failed."""
        try:
            self._follow_council()
        except LeaseLost:
            pass
        except (InterfaceError, OperationalError):
            raise  # No fault of the question's. The lease runs out, and it starts again.
        except Exception as error:
            if isinstance(error, ComvasError):
                cause = str(error)
            else:
                logger.exception("Consultation %s failed", self._lease.consultation.pk)
                cause = f"The server met an unexpected fault ({type(error).__name__})."
            self._fail(cause)
        finally:
            self._cancel.set()
        return not self._failed

    def _follow_council(self) -> None:
        events = consult(self._council, self._lease.consultation, self._cancel)
        threading.Thread(target=self._consult, args=[events], name="council", daemon=True).start()
        deadline = time.monotonic() + SILENCE_SECONDS
        while not self._shutdown.is_set():
            _release_connection()
            batch = self._next_batch()
            if news := [event for event in batch if event]:
                self._lease.write(news)
                if not self._cancel.is_set():
                    deadline = time.monotonic() + SILENCE_SECONDS
            else:
                self._lease.keep()
            if None in batch:
                return self._conclude("The model ended before its answers were complete.")
            if self._lease.stop_requested and not self._cancel.is_set():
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
        time.sleep(max(GATHER_SECONDS, self._gathered_at + WRITE_EVERY_SECONDS - time.monotonic()))
        self._gathered_at = time.monotonic()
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
            self._fail(cause_if_unfinished)
        elif answers.filter(voice=AGGREGATE, status=Answer.Status.FAILED).exists():
            notes = answers.filter(status=Answer.Status.FAILED).order_by("pk").values_list("note", flat=True)
            causes = dict.fromkeys(["Your answer could not be written.", *notes])
            self._fail(" ".join(causes))
        else:
            transitions.end(held, State.DONE)

    def _fail(self, cause: str) -> None:
        self._failed = True
        transitions.end(self._lease.held, State.FAILED, cause)


def _release_connection() -> None:
    """Back to the pool between writes, so that a few connections serve any number of consultations."""
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        connection.close()
