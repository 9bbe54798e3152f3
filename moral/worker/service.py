"""A Celery worker and its housekeeping, on threads of the calling process."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from celery import current_app
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from moral.models import WorkerStatus
from moral.worker import housekeeping, tasks
from moral.worker.desk import Desk, log_fault

if TYPE_CHECKING:
    from inference.council import Council

HOUSEKEEPING_SECONDS = min(5.0, settings.LEASE_SECONDS / 4)
QUEUE_SECONDS = 1.0


@contextmanager
def running_worker(name: str, council: "Council | None", problem: str = "") -> Iterator[None]:
    """Answer questions until the block ends. With no council, tell users the problem instead."""
    desk = Desk(council, problem)

    def report() -> None:
        housekeeping.report(name, council.models if council else [], desk.problem)

    with ExitStack() as stack:
        stack.callback(_withdraw, name)
        if council:
            stack.enter_context(_taking_tasks(name, desk))
        stack.callback(desk.close)
        report()  # Before the first request can ask.
        connection.close()
        # Each on its own thread, so that a slow engine or a long deletion cannot silence the report.
        stack.enter_context(repeating(HOUSEKEEPING_SECONDS, report, partial(housekeeping.tend_queue, desk)))
        stack.enter_context(repeating(HOUSEKEEPING_SECONDS, housekeeping.forget_old_data))
        if council:
            stack.enter_context(repeating(HOUSEKEEPING_SECONDS, desk.check_engine))
            chores = partial(housekeeping.fill_seats, desk), partial(housekeeping.triage, desk)
            stack.enter_context(repeating(QUEUE_SECONDS, *chores))
        yield


def _withdraw(name: str) -> None:
    with suppress(DatabaseError):  # The report then lapses by itself.
        WorkerStatus.objects.filter(name=name).delete()


@contextmanager
def repeating(seconds: float, *chores: Callable[[], None]) -> Iterator[None]:
    leaving = threading.Event()

    def repeat() -> None:
        while not leaving.is_set():
            for chore in chores:
                try:
                    chore()
                except Exception as error:
                    log_fault(error, "A worker’s chore failed, and will be tried again")
            connection.close()
            leaving.wait(seconds)

    thread = threading.Thread(target=repeat, name="housekeeping", daemon=True)
    thread.start()
    try:
        yield
    finally:
        leaving.set()
        thread.join(timeout=5)  # It may be waiting for an engine that has gone.


@contextmanager
def _taking_tasks(name: str, desk: Desk) -> Iterator[None]:
    tasks.desk = desk
    ready = threading.Event()
    # Threads, so that all consultations share one engine and its batch.
    worker = current_app.WorkController(
        hostname=f"comvas@{name}",
        pool_cls="threads",
        concurrency=settings.CONCURRENCY,
        queues=[current_app.conf.task_default_queue],  # Training has a queue and workers of its own.
        ready_callback=lambda consumer: ready.set(),
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    threading.Thread(target=worker.start, name="celery", daemon=True).start()
    # A worker that is stopped while it starts would go on to take tasks.
    ready.wait(timeout=10)
    try:
        yield
    finally:
        tasks.desk = None
        # Not waited for without end: with the broker down, Celery never finishes stopping.
        stopping = threading.Thread(target=worker.stop, name="celery-stop", daemon=True)
        stopping.start()
        stopping.join(timeout=5)
