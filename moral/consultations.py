"""What a user can do: ask, follow up, try other weights, stop and retry.

Every interface comes through here, and so meets the limits.
"""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from inference.errors import InvalidInput
from inference.events import AGGREGATE, PERSONAL, VOICES
from inference.profile import Profile
from inference.question import clean_question
from inference.thread import Turn
from moral import transitions
from moral.admission import admit
from moral.models import Answer, BaseModel, Consultation, PersonalModel
from moral.models.consultation import new_seed
from moral.what_ifs import check_what_if

State = Consultation.State
MAX_THREAD = 10


@transaction.atomic
def submit(
    user: User,
    question: str,
    profile_name: str,
    profile: Profile,
    base_model: str = "",
    *,
    personal: PersonalModel | None = None,
    context: Sequence[Turn] = (),
) -> Consultation:
    return _enqueue(
        user,
        question=clean_question(question),
        profile_name=profile_name,
        weights=profile.weights,
        base_model=base_model,
        personal=personal,
        context=list(context),
    )


@transaction.atomic
def follow_up(earlier: Consultation, question: str) -> Consultation:
    question = clean_question(question)
    earlier = _hold_answered(earlier)
    if thread_is_full(earlier):
        raise InvalidInput(f"This thread has {MAX_THREAD} questions, the limit. Ask a new question.")
    # A model that has since been withdrawn would fail the rest of the thread.
    still_offered = BaseModel.on_offer().filter(name=earlier.base_model).exists()
    personal = earlier.personal and PersonalModel.ready_for(earlier.personal.profile)
    return _enqueue(
        earlier.user,
        question=question,
        follows=earlier,
        profile_name=earlier.profile_name,
        weights=earlier.weights,
        base_model=earlier.base_model if still_offered else "",
        personal=personal if personal and personal.weights == earlier.weights else None,
        flag=earlier.flag,
        guidance=earlier.guidance,
    )


def thread_is_full(latest: Consultation) -> bool:
    return len(latest.earlier_turns()) + 1 >= MAX_THREAD


@transaction.atomic
def what_if(original: Consultation, profile: Profile) -> Consultation:
    original = _hold_answered(original)
    check_what_if(original, profile)
    return _enqueue(
        original.user,
        question=original.question,
        original=original,
        profile_name="What-if",
        weights=profile.weights,
        seed=original.seed,  # So that the answers differ by their weights, and not by chance.
        flag=original.flag,
        guidance=original.guidance,
    )


def _hold_answered(consultation: Consultation) -> Consultation:
    """As it is now, and locked, so that a retry cannot empty its answers meanwhile."""
    answered = Consultation.objects.asked().filter(pk=consultation.pk, state=State.DONE)
    if held := answered.select_for_update().first():
        return held
    raise InvalidInput("This needs a question that has been answered in full.")


def _enqueue(user: User, **fields: Any) -> Consultation:
    admit(user)
    consultation = Consultation.objects.create(user=user, **fields)
    voices = [AGGREGATE] if consultation.original else list(VOICES)
    if consultation.personal:
        voices.append(PERSONAL)
    Answer.objects.bulk_create(Answer(consultation=consultation, voice=voice) for voice in voices)
    return consultation


@transaction.atomic
def stop(consultation: Consultation) -> None:
    this = Consultation.objects.filter(pk=consultation.pk)
    transitions.end(this.queued(), State.STOPPED)
    # The worker ends a running one, so that the council still screens the last words.
    transitions.change(this.filter(state=State.RUNNING), stop_requested=True)


def can_retry(consultation: Consultation, answers: list[Answer]) -> bool:
    broken = any(answer.status == Answer.Status.FAILED for answer in answers)
    if consultation.is_open or (consultation.state == State.DONE and not broken):
        return False
    return not is_built_on(consultation)


def is_built_on(consultation: Consultation) -> bool:
    """What-ifs and follow-ups were written from its answers, which must therefore stay."""
    return consultation.what_ifs.exists() or consultation.follow_ups.exists()


@transaction.atomic
def retry(consultation: Consultation) -> None:
    unchanged = Consultation.objects.filter(pk=consultation.pk, revision=consultation.revision)
    if not unchanged.select_for_update().first() or not can_retry(
        consultation, consultation.ordered_answers()
    ):
        return  # A second click, or a stale tab.
    admit(consultation.user)
    # The same seed could only repeat an answer that failed on its own account.
    transitions.requeue(unchanged, keep=(), seed=new_seed(), lost_attempts=0, queued_at=timezone.now())
