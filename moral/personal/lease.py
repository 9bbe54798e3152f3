"""A trainer's hold on a personal model. Once the hold is lost, its writes change nothing."""

from datetime import timedelta
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from moral.models import PersonalModel, SiteSettings

State = PersonalModel.State
DURATION = timedelta(seconds=60)
MAX_LOST_ATTEMPTS = 2


class TrainingLease:
    def __init__(self, personal: PersonalModel) -> None:
        self.personal = personal

    @classmethod
    def claim_next(cls, model: str, steps: int) -> "TrainingLease | None":
        while first := claimable().select_related("profile").first():
            taken = {
                "state": State.RUNNING,
                "attempt": first.attempt + 1,
                "lease_expires_at": timezone.now() + DURATION,
                "weights": first.profile.weights,
                "model": model,
                "steps": steps,
                "steps_done": 0,
            }
            if PersonalModel.objects.queued().filter(pk=first.pk, attempt=first.attempt).update(**taken):
                return cls(PersonalModel(pk=first.pk, archive=first.archive.name, **taken))
        return None

    @property
    def held(self) -> QuerySet[PersonalModel]:
        mine = self.personal
        return PersonalModel.objects.filter(pk=mine.pk, attempt=mine.attempt, state=State.RUNNING)

    def keep(self, steps_done: int) -> bool:
        """False once the model is deleted or given to another trainer, or the admin has switched them off."""
        renewed = self.held.update(steps_done=steps_done, lease_expires_at=timezone.now() + DURATION)
        return bool(renewed) and SiteSettings.load().personal_models

    @transaction.atomic
    def finish(self, adapter: Path) -> None:
        # The update locks the row. A deletion thus comes before the file is written, or waits and removes it.
        if _release(self.held, State.READY, steps_done=F("steps")):
            self.personal.store(adapter)

    def fail(self, cause: str) -> None:
        _release(self.held, State.FAILED, failure=cause)

    def hand_back(self) -> None:
        _release(self.held, State.QUEUED)


def claimable() -> QuerySet[PersonalModel]:
    queued = PersonalModel.objects.queued()
    return queued if SiteSettings.load().personal_models else queued.none()


def recover_expired() -> None:
    """Queue again what a dead trainer held, but not for ever: the training itself may be what kills it."""
    expired = PersonalModel.objects.filter(state=State.RUNNING, lease_expires_at__lt=timezone.now())
    if expired.exists():
        cause = f"The trainer went down {MAX_LOST_ATTEMPTS + 1} times. It may have run out of memory."
        _release(expired.filter(lost_attempts__gte=MAX_LOST_ATTEMPTS), State.FAILED, failure=cause)
        _release(expired, State.QUEUED, lost_attempts=F("lost_attempts") + 1)


def _release(matching: QuerySet[PersonalModel], state: State, **fields: Any) -> int:
    return matching.update(state=state, lease_expires_at=None, **fields)
