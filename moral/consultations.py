"""What a user can do: ask, stop and retry. Every interface comes through here, and so meets the limits."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from inference.events import PERSONAL, VOICES
from inference.profile import Profile
from inference.question import clean_question
from inference.thread import Turn
from moral import transitions
from moral.admission import admit
from moral.models import Answer, Consultation, PersonalModel
from moral.models.consultation import new_seed

State = Consultation.State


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
    question = clean_question(question)
    admit(user)
    consultation = Consultation.objects.create(
        user=user,
        question=question,
        profile_name=profile_name,
        weights=profile.weights,
        base_model=base_model,
        personal=personal,
        context=list(context),
    )
    voices = (*VOICES, PERSONAL) if personal else VOICES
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
    return not consultation.is_open and (consultation.state != State.DONE or broken)


@transaction.atomic
def retry(consultation: Consultation) -> None:
    if not can_retry(consultation, consultation.ordered_answers()):
        return  # A second click, or a stale tab.
    admit(consultation.user)
    unchanged = Consultation.objects.filter(pk=consultation.pk, revision=consultation.revision)
    # The same seed could only repeat an answer that failed on its own account.
    transitions.requeue(unchanged, seed=new_seed(), lost_attempts=0, queued_at=timezone.now())
