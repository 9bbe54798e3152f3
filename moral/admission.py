"""Whether one more question may join the queue."""

import logging
import math
import time

from django.contrib.auth.models import User
from django.core.cache import cache
from django.db import transaction
from django.template.defaultfilters import pluralize

from inference.errors import ComvasError
from moral.models import Consultation, SiteSettings, WorkerStatus
from moral.worker.tasks import consult_next

logger = logging.getLogger(__name__)
HOUR = 3600


class Refusal(ComvasError):
    """A refused question is never read for signs of an emergency, so every refusal points to help."""

    status: int

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} If anyone is in danger now, call your local emergency number.")


class Unavailable(Refusal):
    status = 503


class LimitReached(Refusal):
    status = 429


def admit(user: User) -> None:
    if outage := WorkerStatus.outage():
        raise Unavailable(outage)
    site = SiteSettings.load()
    SiteSettings.objects.select_for_update().get(pk=site.pk)  # Two at once must not both pass the counts.
    # An API client may ask again as soon as it has its primary answer.
    if (count := user.consultations.awaited().count()) >= site.open_consultations:
        raise LimitReached(
            f"You already have {count} question{pluralize(count)} in progress, which is the limit. "
            "Wait for one to finish, or stop one."
        )
    if Consultation.objects.queued().count() >= site.queue_limit:
        logger.warning("A question was refused, as the queue is full")
        raise Unavailable("Sorry, ComVas is very busy and its queue is full. Please try again in a minute.")
    _count_against_rate(user, site.questions_per_hour)
    transaction.on_commit(_wake_worker)


def _count_against_rate(user: User, limit: int) -> None:
    # Counted in the cache, since deleting a consultation must not win its place back.
    key, now = f"asked:{user.pk}", time.time()
    recent = [moment for moment in cache.get(key, []) if moment > now - HOUR]
    if len(recent) >= limit:
        minutes = math.ceil((recent[-limit] + HOUR - now) / 60)
        raise LimitReached(
            f"You have reached the limit of {limit} question{pluralize(limit)} an hour. "
            f"Try again in {minutes} minute{pluralize(minutes)}."
        )
    cache.set(key, [*recent, now], HOUR)


def _wake_worker() -> None:
    try:
        consult_next.delay()
    except Exception as error:
        logger.warning("The broker is unreachable (%s); workers will find the question", type(error).__name__)
