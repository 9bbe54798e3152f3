import socket
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import OperationalError, connection
from filelock import FileLock, Timeout

from inference.errors import ComvasError
from moral import erasure
from moral.processes import reserve, serve
from moral.worker.desk import unavailable
from moral.worker.service import running_worker
from moral.worker.startup import ready_council

HOST = "127.0.0.1"


class Command(BaseCommand):
    help = "Migrate, fetch the model, and serve ComVas on this computer."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default 8000; 0 takes any free port")

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        # The port first, so that a taken one is reported before a long download rather than after it.
        with _sole_server(), reserve(HOST, port) as listener, ExitStack() as stack:
            port = listener.getsockname()[1]
            _prepare_database()
            self._say(f"Data folder: {settings.HOME}\nLoading the model…")
            council, problem = None, ""
            try:
                with ThreadPoolExecutor(1) as meanwhile:
                    scrubbing = meanwhile.submit(_scrub)
                    council = stack.enter_context(closing(ready_council()))
            except ComvasError as error:
                problem = unavailable(error)
                self.stderr.write(f"{problem}\nUntil you mend that and restart, no question can be answered.")
            scrubbing.result()
            stack.enter_context(running_worker(f"{socket.gethostname()}:{port}", council, problem))
            listener.listen()
            self._greet(port)
            serve(listener)

    def _greet(self, port: int) -> None:
        if not User.objects.filter(is_superuser=True).exists():
            self._say(f"There is no admin yet. To create one, run:  {sys.argv[0]} createsuperuser")
        if not settings.SENDS_MAIL:
            self._say("With no mail server set, password reset links are printed here.")
        # Last, so that whoever waits for this line has all the others.
        self._say(f"\nComVas is running at http://{HOST}:{port}/  (Ctrl-C stops it)")

    def _say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()


@contextmanager
def _sole_server() -> Iterator[None]:
    try:
        lock = FileLock(settings.HOME / "serve.lock").acquire(blocking=False)
    except Timeout:
        raise CommandError(f"ComVas is already running from {settings.HOME}.") from None
    with lock:
        yield


def _prepare_database() -> None:
    try:
        call_command("migrate", verbosity=0, interactive=False)
    except OperationalError as error:
        raise CommandError(f"Cannot use the database: {error}") from None


def _scrub() -> None:
    """The last run may have been killed between a deletion and its scrub."""
    with closing(connection):
        erasure.scrub()
