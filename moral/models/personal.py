"""An adapter tuned for one profile, from its place in the queue to its file, and who trains such adapters."""

import shutil
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile

from django.db import models
from django.utils import timezone

from inference import config
from inference.adapters import ADAPTER_FILES
from inference.errors import ModelUnavailable
from moral.models.profile import MoralProfile
from moral.models.site import SiteSettings, WorkerStatus


def new_archive_name() -> str:
    return f"personal/{uuid.uuid4().hex}.zip"


def workspaces() -> Path:
    """Holds the checkpoints of trainings that have not ended."""
    return config.home() / "personal-checkpoints"


class PersonalModelQuerySet(models.QuerySet["PersonalModel"]):
    def open(self) -> "PersonalModelQuerySet":
        return self.filter(state__in=PersonalModel.OPEN)

    def queued(self) -> "PersonalModelQuerySet":
        return self.filter(state=PersonalModel.State.QUEUED).order_by("pk")


class PersonalModel(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        READY = "ready"
        FAILED = "failed"

    OPEN = (State.QUEUED, State.RUNNING)

    profile = models.OneToOneField(MoralProfile, models.CASCADE, related_name="personal_model")
    # What it is trained for, copied when training starts.
    weights = models.JSONField(default=dict)
    model = models.CharField(max_length=300, blank=True)
    # Named before it exists, so that a deletion that races with the trainer still knows what to remove.
    archive = models.FileField(upload_to="personal", default=new_archive_name)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    failure = models.TextField(blank=True)
    steps = models.PositiveIntegerField(default=0)
    steps_done = models.PositiveIntegerField(default=0)

    # Rises at each claim. A trainer's writes count only while its number is the current one.
    attempt = models.PositiveIntegerField(default=0)
    lost_attempts = models.PositiveSmallIntegerField(default=0)
    lease_expires_at = models.DateTimeField(null=True, blank=True)

    objects = PersonalModelQuerySet.as_manager()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Personal model {self.pk}"

    @classmethod
    def ready_for(cls, profile: MoralProfile) -> "PersonalModel | None":
        if not profile.pk or not SiteSettings.load().personal_models:
            return None
        ready = cls.objects.filter(profile=profile, state=cls.State.READY).first()
        return ready if ready and ready.weights == profile.weights and ready.fits_the_site() else None

    def fits_the_site(self) -> bool:
        """Whether its base model is the one that the workers run. Each names the agents' model first."""
        served = {model for worker in WorkerStatus.alive() for model in worker.base_models[:1]}
        return not served or self.model in served

    @property
    def key(self) -> str:
        """Marks the folders that hold something of this model."""
        return Path(str(self.archive)).stem

    def store(self, adapter: Path) -> None:
        packed = BytesIO()
        with ZipFile(packed, "w") as archive:
            for name in ADAPTER_FILES:
                archive.write(adapter / name, name)
        self.archive.storage.delete(str(self.archive))  # A trainer that was killed may have left part of it.
        self.archive.storage.save(str(self.archive), packed)

    @contextmanager
    def unpacked(self) -> Iterator[Path]:
        """The adapter on this machine's disk, for as long as it is in use."""
        with TemporaryDirectory(prefix=self.key, dir=config.adapters_folder()) as folder:
            try:
                with self.archive.storage.open(str(self.archive)) as file, ZipFile(file) as archive:
                    archive.extractall(folder, ADAPTER_FILES)
            except (OSError, EOFError, KeyError, RuntimeError, ValueError, BadZipFile, zlib.error) as error:
                raise ModelUnavailable(
                    "The personal model’s file is missing or damaged. "
                    "Delete the model on the profiles page, and train it again."
                ) from error
            yield Path(folder)

    def erase_files(self) -> None:
        """The archive, and what a process that was killed may have left on this machine."""
        self.archive.storage.delete(str(self.archive))
        for folder in (workspaces() / self.key, *config.adapters_folder().glob(f"{self.key}*")):
            shutil.rmtree(folder, ignore_errors=True)


class TrainerStatus(models.Model):
    """A trainer's latest sign of life."""

    SILENCE = timedelta(seconds=60)

    name = models.CharField(primary_key=True, max_length=300)
    seen_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name

    @classmethod
    def any_alive(cls) -> bool:
        return cls.objects.filter(seen_at__gt=timezone.now() - cls.SILENCE).exists()
