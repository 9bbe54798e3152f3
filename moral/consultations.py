"""What a user can do: ask, stop and retry. Every interface comes through here, and so meets the limits."""

import logging
import math
import time

from django.contrib.auth.models import User
from django.core.cache import cache
from django.db import transaction
from django.template.defaultfilters import pluralize
from django.utils import timezone

from inference.errors import ComvasError
from inference.events import VOICES
from inference.profile import Profile
from inference.question import clean_question
from moral import transitions
from moral.models import Answer, Consultation, SiteSettings, WorkerStatus
from moral.models.consultation import new_seed
from moral.worker.tasks import consult_next

logger = logging.getLogger(__name__)
State = Consultation.State
HOUR = 3600


class Unavailable(ComvasError):
    status = 503


class LimitReached(ComvasError):
    status = 429


@transaction.atomic
def submit(
    user: User, question: str, profile_name: str, profile: Profile, base_model: str = ""
) -> Consultation:
    question = clean_question(question)
    _admit(user)
    consultation = Consultation.objects.create(
        user=user,
        question=question,
        profile_name=profile_name,
        weights=profile.weights,
        base_model=base_model,
    )
    Answer.objects.bulk_create(Answer(consultation=consultation, voice=voice) for voice in VOICES)
    return consultation


@transaction.atomic
def stop(consultation: Consultation) -> None:
    this = Consultation.objects.filter(pk=consultation.pk)
    transitions.end(this.queued(), State.STOPPED)
    # The worker ends a running one, so that the council still screens the last words.
    transitions.change(this.filter(state=State.RUNNING), stop_requested=True)


def can_retry(consultation: Consultation, answers: list[Answer]) -> bool:
    broken = any(answer.status == Answer.Status.FAILED for answer in answers)
    return not consultation.is_open and (consultation.state != State.DONE or broken)


@transaction.atomic
def retry(consultation: Consultation) -> None:
    if not can_retry(consultation, consultation.ordered_answers()):
        return  # A second click, or a stale tab.
    _admit(consultation.user)
    unchanged = Consultation.objects.filter(pk=consultation.pk, revision=consultation.revision)
    # The same seed could only repeat an answer that failed on its own account.
    transitions.requeue(unchanged, seed=new_seed(), lost_attempts=0, queued_at=timezone.now())


def _admit(user: User) -> None:
    if outage := WorkerStatus.outage():
        raise Unavailable(outage)
    site = SiteSettings.load()
    User.objects.select_for_update().get(pk=user.pk)  # Two requests at once must not both pass the count.
    if (count := user.consultations.open().count()) >= site.open_consultations:
        raise LimitReached(
            f"You already have {count} question{pluralize(count)} in progress, which is the limit. "
            "Wait for one to finish, or stop one."
        )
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
    except Exception:
        logger.exception("The broker is unreachable; a worker will find the question in the database")
