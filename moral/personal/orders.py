"""What a user can do about a profile's personal model."""

import logging

from celery import current_app
from django.contrib.auth.models import User
from django.db import transaction

from inference.errors import InvalidInput
from moral.models import MoralProfile, PersonalModel, SiteSettings
from moral.personal.status import Phase, status_of

logger = logging.getLogger(__name__)
TASK = "training.tasks.train_next_personal"
QUEUE = "personal"
MAX_OPEN = 2


@transaction.atomic
def order(profile: MoralProfile) -> None:
    """Queue a training, in place of a model that failed or no longer fits."""
    if not SiteSettings.load().personal_models:
        raise InvalidInput("Personal models are switched off on this site.")
    User.objects.select_for_update().get(pk=profile.user_id)  # Two requests must not both pass the count.
    if status_of(profile).phase in (Phase.WAITING, Phase.TRAINING, Phase.READY):
        return  # A second click, or a stale tab.
    if PersonalModel.objects.open().filter(profile__user=profile.user_id).count() >= MAX_OPEN:
        raise InvalidInput(
            f"You already have {MAX_OPEN} personal models waiting or in training, which is the limit. "
            "Wait for one to finish, or cancel one."
        )
    PersonalModel.objects.filter(profile=profile).delete()
    PersonalModel.objects.create(profile=profile)
    transaction.on_commit(wake_trainer)


@transaction.atomic
def cancel(profile: MoralProfile) -> bool:
    """False if the training has ended: a stale tab must not cost its user a finished model."""
    unfinished = PersonalModel.objects.open().select_for_update().filter(profile=profile).first()
    return bool(unfinished and unfinished.delete())


def wake_trainer() -> None:
    try:
        current_app.send_task(TASK, queue=QUEUE, ignore_result=True)
    except Exception:
        logger.exception("The broker is unreachable; a trainer will find the work in the database")
