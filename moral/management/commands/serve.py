import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

import uvicorn
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import OperationalError
from django.utils.module_loading import import_string
from filelock import FileLock, Timeout

from inference.errors import ModelUnavailable
from inference.loading import load_council
from moral import erasure
from moral.worker.service import running_worker

HOST = "127.0.0.1"


class Command(BaseCommand):
    help = "Migrate, fetch the model, and serve ComVas on this computer."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default 8000; 0 takes any free port")

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        with _sole_server(), _reserve(port) as listener, ExitStack() as stack:
            port = listener.getsockname()[1]
            _prepare_database()
            self._say(f"Data folder: {settings.HOME}\nLoading the model…")
            council, problem = None, ""
            try:
                council = stack.enter_context(closing(load_council()))
                council.warm_up()
            except ModelUnavailable as error:
                problem = f"The model is not available. {error}"
                self.stderr.write(f"{problem}\nUntil you mend that and restart, no question can be answered.")
            stack.enter_context(running_worker(f"{socket.gethostname()}:{port}", council, problem))
            listener.listen()
            self._greet(port)
            _serve(listener)

    def _greet(self, port: int) -> None:
        self._say(f"\nComVas is running at http://{HOST}:{port}/  (Ctrl-C stops it)")
        if not User.objects.filter(is_superuser=True).exists():
            self._say(f"There is no admin yet. To create one, run:  {sys.argv[0]} createsuperuser")
        if not settings.SENDS_MAIL:
            self._say("With no mail server set, password reset links are printed here.")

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


def _reserve(port: int) -> socket.socket:
    """Bind at once, so that a taken port is reported before a long download rather than after it."""
    listener = socket.socket()
    if sys.platform != "win32":  # There the option would let two programs share the port.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((HOST, port))
    except (OSError, OverflowError) as error:
        listener.close()
        raise CommandError(f"Cannot serve on port {port} ({error}). Choose another with --port.") from None
    return listener


def _prepare_database() -> None:
    try:
        call_command("migrate", verbosity=0, interactive=False)
    except OperationalError as error:
        raise CommandError(f"Cannot use the database: {error}") from None
    erasure.scrub()  # The last run may have been killed between a deletion and its scrub.


def _serve(listener: socket.socket) -> None:
    config = uvicorn.Config(
        import_string(settings.ASGI_APPLICATION),
        access_log=False,
        lifespan="off",
        log_config=None,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=3,
        ws_max_size=1024,
    )
    # uvicorn raises the signal again once it has stopped, and SIGTERM would then skip our own clean-up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
