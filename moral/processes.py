"""What the commands that run ComVas's processes have in common."""

import logging
import signal
import socket
import sys
from contextlib import suppress
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management.base import CommandError
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from uvicorn.supervisors import Multiprocess


def reserve(host: str, port: int) -> socket.socket:
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    if sys.platform != "win32":  # There the option would let two programs share the port.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except (OSError, OverflowError) as error:
        listener.close()
        raise CommandError(f"Cannot serve on port {port} ({error}). Choose another with --port.") from None
    return listener


def serve(listener: socket.socket, processes: int = 1) -> None:
    """Until Ctrl-C or SIGTERM."""
    # Each further process starts afresh, and would lose the level that `join_site` set.
    levels = {"moral": {"level": logging.getLogger("moral").level}}
    config = uvicorn.Config(
        ":".join(settings.ASGI_APPLICATION.rsplit(".", 1)),
        access_log=False,
        lifespan="off",
        log_config={"version": 1, "incremental": True, "loggers": levels},
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=3,
        timeout_worker_healthcheck=30,
        workers=processes,
        ws_max_size=1024,
        ws_per_message_deflate=False,  # Deltas are a few words, and each socket would keep a compressor.
    )
    if processes > 1:
        return Multiprocess(config, sockets=[listener]).run()
    # uvicorn raises the signal again once it has stopped, and SIGTERM would then skip our own clean-up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def join_site(command: str) -> None:
    """Refuse to start a separate process that could not work with the others."""
    if not settings.REDIS_URL:
        raise CommandError(f"`comvas {command}` needs REDIS_URL. For all in one process, run `comvas serve`.")
    try:
        behind = is_behind(connection)
    except OperationalError as error:
        raise CommandError(f"Cannot use the database in DATABASE_URL: {error}") from None
    if behind:
        raise CommandError("The database is not up to date. Run `comvas migrate` first.")
    connection.close()
    logging.getLogger("moral").setLevel(logging.INFO)


def is_behind(database: Any) -> bool:
    executor = MigrationExecutor(database)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))
