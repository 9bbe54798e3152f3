import logging
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from moral.processes import join_site, reserve, serve

logger = logging.getLogger(__name__)


class Command(BaseCommand):
    help = "Serve the pages, sockets and API, and leave the answering to `comvas worker`."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default 127.0.0.1")
        parser.add_argument("--port", type=int, default=8000, help="default 8000; 0 takes any free port")
        parser.add_argument("--processes", type=int, default=1, help="how many share the port; default 1")

    def handle(self, *args: Any, host: str, port: int, processes: int, **options: Any) -> None:
        if processes < 1:
            raise CommandError("--processes must be 1 or more.")
        join_site("web")
        with reserve(host, port) as listener:
            listener.listen()
            logger.info("Serving on http://%s:%d", host, listener.getsockname()[1])
            serve(listener, processes)
