"""A Celery worker and its housekeeping, on threads of the calling process."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING

from celery import current_app
from django.conf import settings
from django.db import connection

from moral.models import WorkerStatus
from moral.worker import housekeeping, tasks

if TYPE_CHECKING:
    from inference.council import Council

logger = logging.getLogger(__name__)
HOUSEKEEPING_SECONDS = 5.0
TRIAGE_SECONDS = 1.0


@contextmanager
def running_worker(name: str, council: "Council | None", problem: str = "") -> Iterator[None]:
    """Answer questions until the block ends. With no council, tell users the problem instead."""
    base_models = council.models if council else []
    with ExitStack() as stack:
        stack.callback(WorkerStatus.objects.filter(name=name).delete)
        desk = stack.enter_context(_taking_tasks(name, council)) if council else None
        report = partial(housekeeping.report, name, base_models, problem)
        report()  # Before the first request can ask.
        chores = report, partial(housekeeping.tend_queue, desk), housekeeping.forget_old_data
        stack.enter_context(_repeating(HOUSEKEEPING_SECONDS, *chores))
        if desk:
            stack.enter_context(_repeating(TRIAGE_SECONDS, partial(housekeeping.triage, desk)))
        yield


@contextmanager
def _repeating(seconds: float, *chores: Callable[[], None]) -> Iterator[None]:
    leaving = threading.Event()

    def repeat() -> None:
        while not leaving.is_set():
            for chore in chores:
                try:
                    chore()
                except Exception:
                    logger.exception("A worker’s chore failed, and will be tried again")
            connection.close()
            leaving.wait(seconds)

    thread = threading.Thread(target=repeat, name="housekeeping", daemon=True)
    thread.start()
    try:
        yield
    finally:
        leaving.set()
        thread.join()


@contextmanager
def _taking_tasks(name: str, council: "Council") -> Iterator[tasks.Desk]:
    tasks.desk = desk = tasks.Desk(council)
    ready = threading.Event()
    # Threads, so that all consultations share one engine and its batch.
    worker = current_app.WorkController(
        hostname=f"comvas@{name}",
        pool_cls="threads",
        concurrency=settings.CONCURRENCY,
        ready_callback=lambda consumer: ready.set(),
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    threading.Thread(target=worker.start, name="celery", daemon=True).start()
    # A worker that is stopped while it starts would go on to take tasks.
    ready.wait(timeout=10)
    try:
        yield desk
    finally:
        desk.shutdown.set()  # Each attempt hands its consultation back to the queue.
        worker.stop()
        tasks.desk = None
