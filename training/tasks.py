"""Trains the personal models that users ask for. Only `comvas trainer` imports this."""

import gc
import logging
import shutil
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from celery import shared_task
from django.db import connection
from django.utils import timezone

from inference.errors import ComvasError
from inference.profile import Profile
from moral.models import PersonalModel, TrainerStatus
from moral.models.personal import workspaces
from moral.personal import orders
from moral.personal.lease import TrainingLease, claimable, recover_expired

logger = logging.getLogger(__name__)

# Trains in the folder, tells the function how many steps are done, and returns the adapter's folder.
Train = Callable[[Profile, Path, Callable[[int], None]], Path]


class Interrupted(Exception):
    """The training is no longer wanted from this trainer."""


@dataclass
class Job:
    lease: TrainingLease
    steps_done: int = 0
    unwanted: threading.Event = field(default_factory=threading.Event)

    def watch(self, steps_done: int) -> None:
        self.steps_done = steps_done
        if self.unwanted.is_set():
            raise Interrupted


@dataclass
class Workshop:
    """One trainer. `tend` runs on a thread of its own, since a step can take longer than a lease."""

    name: str
    model: str
    steps: int
    train: Train
    job: Job | None = None

    def train_next(self) -> None:
        lease = TrainingLease.claim_next(self.model, self.steps)
        if not lease:
            return
        self.job = job = Job(lease)
        folder = workspaces() / lease.personal.key
        try:
            lease.finish(self.train(Profile(lease.personal.weights), folder, job.watch))
        except Interrupted:
            pass
        except ComvasError as error:
            lease.fail(str(error))
        except Exception as error:
            logger.exception("%s failed", lease.personal)
            lease.fail(f"The trainer met an unexpected fault ({type(error).__name__}).")
        finally:
            self.job = None
            lease.hand_back()  # Unless it has ended. It will go on from its last checkpoint.
            _clear_ended_workspaces()

    def tend(self) -> None:
        TrainerStatus.objects.update_or_create(name=self.name, defaults={"seen_at": timezone.now()})
        job = self.job
        if job and not job.lease.keep(job.steps_done):
            job.unwanted.set()
        recover_expired()
        if not job:
            _clear_ended_workspaces()
            # A message can be lost, and with no Redis none reaches this process from another.
            if claimable().exists():
                orders.wake_trainer()


workshop: Workshop | None = None


@shared_task(name=orders.TASK)
def train_next_personal() -> None:
    """Train whichever has waited longest. As with questions, a message only says that there is work."""
    try:
        if workshop:
            workshop.train_next()
    finally:
        connection.close()
        gc.collect()  # The model is held in cycles, and two would not fit in memory.


def _clear_ended_workspaces() -> None:
    # Listed first, so that a training that starts in between is not taken for one that has ended.
    if folders := list(workspaces().glob("*")):
        unfinished = {personal.key for personal in PersonalModel.objects.open()}
        for folder in folders:
            if folder.name not in unfinished:
                shutil.rmtree(folder, ignore_errors=True)
