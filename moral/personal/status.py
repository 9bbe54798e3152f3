"""Where a profile's personal model stands, as its owner is told."""

from dataclasses import dataclass
from enum import StrEnum

from django.utils import timezone

from moral.models import MoralProfile, PersonalModel

State = PersonalModel.State


class Phase(StrEnum):
    NONE = "none"
    WAITING = "waiting"
    TRAINING = "training"
    READY = "ready"
    FAILED = "failed"
    OTHER_WEIGHTS = "other-weights"
    OTHER_BASE = "other-base"


@dataclass(frozen=True)
class Status:
    phase: Phase
    personal: PersonalModel | None = None
    ahead: int = 0

    @property
    def is_open(self) -> bool:
        return self.phase in (Phase.WAITING, Phase.TRAINING)


def status_of(profile: MoralProfile) -> Status:
    personal = PersonalModel.objects.filter(profile=profile).first()
    if not personal:
        return Status(Phase.NONE)
    if personal.lease_expires_at and personal.lease_expires_at > timezone.now():
        return Status(Phase.TRAINING, personal)
    if personal.state in PersonalModel.OPEN:
        return Status(
            Phase.WAITING, personal, PersonalModel.objects.open().filter(pk__lt=personal.pk).count()
        )
    if personal.state == State.FAILED:
        return Status(Phase.FAILED, personal)
    if personal.weights != profile.weights:
        return Status(Phase.OTHER_WEIGHTS, personal)
    return Status(Phase.READY if personal.fits_the_site() else Phase.OTHER_BASE, personal)
