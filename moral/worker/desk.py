"""What the threads of one worker process share."""

import logging
import threading
import time
from typing import TYPE_CHECKING
from uuid import UUID

from django.conf import settings
from django.db import OperationalError, connection

from inference.errors import ComvasError
from moral.worker.attempt import Attempt
from moral.worker.lease import Lease

if TYPE_CHECKING:
    from inference.council import Council

logger = logging.getLogger(__name__)


class Desk:
    def __init__(self, council: "Council | None", problem: str = "") -> None:
        self.council = council
        self.problem = problem  # Why this worker cannot answer now.
        self.last_sound = time.monotonic()
        self.triaged: set[UUID] = set()
        self.free_seats = self._seats = settings.CONCURRENCY
        self._seating = threading.Condition()
        self._shutdown = threading.Event()

    def check_engine(self) -> None:
        if not self.council:
            return
        try:
            self.council.engine.check()
        except ComvasError as error:
            if (problem := unavailable(error)) != self.problem:
                logger.error("%s", problem)
            self.problem = problem
        else:
            if self.problem:
                logger.warning("The model is back")
            self.problem, self.last_sound = "", time.monotonic()

    def work(self) -> None:
        """Answer questions until none waits. Does nothing if all seats are taken."""
        with self._seating:
            if not self.free_seats:
                return
            self.free_seats -= 1
        try:
            while self.council and not (self.problem or self._shutdown.is_set()):
                if not (lease := Lease.claim_next()):
                    return
                if not Attempt(lease, self.council, self._shutdown).run():
                    self.check_engine()  # Or a dead engine would fail the whole queue in a moment.
        except Exception as error:
            log_fault(error, "A consultation could not be taken or ended; it will be picked up again")
        finally:
            connection.close()
            with self._seating:
                self.free_seats += 1
                self._seating.notify_all()

    def close(self) -> None:
        """Returns once each attempt has handed its consultation back to the queue."""
        self._shutdown.set()
        with self._seating:
            self._seating.wait_for(lambda: self.free_seats == self._seats)


def unavailable(error: ComvasError) -> str:
    return f"The model is not available. {error}"


def log_fault(error: Exception, outcome: str) -> None:
    """A database's outage brings many of these, and their stacks would say nothing."""
    if isinstance(error, OperationalError):
        logger.error("%s: the database is unavailable (%s)", outcome, type(error.__cause__ or error).__name__)
    else:
        logger.error("%s", outcome, exc_info=error)
