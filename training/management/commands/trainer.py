"""`comvas trainer`: a Celery worker for the queue of personal models."""

import os
import signal
import socket
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from celery import current_app
from celery.exceptions import WorkerTerminate
from celery.worker import state
from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import Error as DatabaseError
from django.db import connection

from inference import config
from inference.bundle import Bundle
from inference.errors import ComvasError
from inference.profile import Profile
from moral.models import SiteSettings, TrainerStatus
from moral.personal.orders import QUEUE
from moral.processes import is_behind, join_site
from moral.worker.service import repeating
from training import tasks
from training.personal.folder import five_agents

TENDING_SECONDS = 2.0


class Command(BaseCommand):
    help = "Train the personal models that users ask for, one at a time. Run it beside `serve` or `web`."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--preset", choices=("smoke", "standard", "paper"), default="standard")
        parser.add_argument(
            "--rl-steps", type=int, help="GRPO steps for each model, in place of the preset's."
        )

    def handle(self, *args: Any, preset: str, rl_steps: int | None, **options: Any) -> None:
        if settings.REDIS_URL:
            join_site("trainer")
        elif is_behind(connection):
            raise CommandError(
                f"The database in {settings.HOME} is not up to date. Run `comvas serve` first."
            )
        try:
            workshop = _workshop(five_agents(config.model_name(), config.bundle_folder()), preset, rl_steps)
        except ComvasError as error:
            raise CommandError(error) from None
        if not SiteSettings.load().personal_models:
            self.stdout.write("Personal models are off. An admin can turn them on under Site settings.")
        self.stdout.write(f"The trainer is ready, with {workshop.model}  (Ctrl-C stops it)")
        self.stdout.flush()
        _work(workshop)


def _workshop(bundle: Bundle, preset: str, steps: int | None) -> tasks.Workshop:
    # Imported here, so that --help and a refusal do not wait for torch.
    from training.base_model import BaseModel
    from training.personal.train import personal_settings, train_personal
    from training.presets import PRESETS
    from training.run import Run

    reinforcement = personal_settings(PRESETS[preset], steps)

    def train(profile: Profile, folder: Path, watch: Callable[[int], None]) -> Path:
        run = Run(folder, PRESETS[preset], BaseModel(bundle.model))
        return train_personal(run, bundle, profile, reinforcement, watch).adapter

    return tasks.Workshop(f"{socket.gethostname()}:{os.getpid()}", bundle.model, reinforcement.steps, train)


def _work(workshop: tasks.Workshop) -> None:
    tasks.workshop = workshop
    # The solo pool trains on the main thread, where a signal interrupts even a long step or a download.
    worker = current_app.WorkController(
        hostname=f"trainer@{workshop.name}", pool_cls="solo", concurrency=1, queues=[QUEUE]
    )
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, _terminate)
    try:
        with repeating(TENDING_SECONDS, workshop.tend):
            worker.start()
    finally:
        with suppress(DatabaseError):  # The report then lapses by itself.
            TrainerStatus.objects.filter(name=workshop.name).delete()


def _terminate(*_: Any) -> None:
    state.should_terminate = 0  # An exception that lands in a finaliser is lost. This ends the worker's loop.
    raise WorkerTerminate(0)  # Celery takes any other exception for a failed task, and goes on.
