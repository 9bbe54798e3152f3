"""An adapter tuned for one profile."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from django.db import models

from inference import config
from inference.adapters import ADAPTER_FILES
from moral.models.profile import MoralProfile
from moral.models.site import SiteSettings


class PersonalModel(models.Model):
    profile = models.OneToOneField(MoralProfile, models.CASCADE, related_name="personal_model")
    model = models.CharField(max_length=300, blank=True)
    archive = models.FileField(upload_to="personal", blank=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Personal model {self.pk}"

    @classmethod
    def ready_for(cls, profile: MoralProfile) -> "PersonalModel | None":
        if not profile.pk or not SiteSettings.load().personal_models:
            return None
        return cls.objects.filter(profile=profile).exclude(archive="").first()

    @contextmanager
    def unpacked(self) -> Iterator[Path]:
        """The adapter on this machine's disk, for as long as it is in use."""
        with TemporaryDirectory(dir=config.adapters_folder()) as folder:
            with self.archive.open("rb") as file, ZipFile(file) as archive:
                archive.extractall(folder, ADAPTER_FILES)
            yield Path(folder)
