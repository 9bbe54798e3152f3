import logging
import os
import signal
import socket
import threading
import time
from contextlib import ExitStack, closing, suppress
from typing import TYPE_CHECKING, Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from inference.errors import ComvasError
from moral.models import WorkerStatus
from moral.processes import join_site
from moral.worker import service
from moral.worker.desk import unavailable

if TYPE_CHECKING:
    from inference.council import Council

logger = logging.getLogger(__name__)


class Command(BaseCommand):
    help = "Answer the questions that `comvas web` queues. Run one beside each engine."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--health", action="store_true", help="start nothing; succeed if a worker on this host is ready"
        )

    def handle(self, *args: Any, health: bool, **options: Any) -> None:
        join_site("worker")
        host = f"{socket.gethostname()}:"
        if health:
            if problem := WorkerStatus.outage(name__startswith=host):
                raise CommandError(problem)
            return
        name = f"{host}{os.getpid()}"
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with (
            suppress(KeyboardInterrupt),
            closing(_wait_for_council(name)) as council,
            service.running_worker(name, council),
        ):
            logger.info("Worker %s is ready, with %s", name, ", ".join(council.models))
            threading.Event().wait()
        logger.info("Worker %s has stopped", name)


def _wait_for_council(name: str) -> "Council":
    """Users are told the problem meanwhile. An engine takes minutes to start."""
    from moral.worker.startup import ready_council  # Not for a health check: it is slow to import.

    reported = ""
    with ExitStack() as waiting:
        while True:
            try:
                return ready_council()
            except ComvasError as error:
                problem = unavailable(error)
            if problem != reported:
                logger.error("%s Waiting for it.", problem)
                waiting.close()
                waiting.enter_context(service.running_worker(name, None, reported := problem))
            time.sleep(service.HOUSEKEEPING_SECONDS)
