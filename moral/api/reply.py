"""What may be said to a client so far.

A stream cannot take words back, so an answer is given only once it is settled. It also waits for the primary
answer, until which the consultation would count against the client's next request.
"""

from dataclasses import dataclass, replace
from uuid import UUID

from django.db.models import Exists

from moral.api.errors import ApiError, bad_key
from moral.models import Answer, ApiKey, Consultation, SiteSettings, WorkerStatus

Status = Answer.Status
_FINISH_REASONS: dict[str, str] = {Status.DONE: "stop", Status.WITHHELD: "content_filter"}


@dataclass(frozen=True)
class Reply:
    id: UUID
    passages: tuple[str, ...] = ()  # In reading order, with safety guidance first.
    finish_reason: str | None = None
    flag: str = ""
    guidance: str = ""
    error: ApiError | None = None
    outage: str = ""


def read_reply(consultation_id: UUID, voice: str, key: ApiKey) -> Reply:
    if not ApiKey.usable().filter(pk=key.pk).exists():
        return Reply(consultation_id, error=bad_key())
    # One query, so that no answer is seen without the guidance that was written before it.
    answer = (
        Answer.objects.filter(consultation=consultation_id, voice=voice)
        .select_related("consultation")
        .annotate(awaited=Exists(Consultation.objects.filter(pk=consultation_id).awaited()))
        .first()
    )
    if answer is None:
        gone = ApiError(410, "consultation_deleted", "The consultation was deleted before it was answered.")
        return Reply(consultation_id, error=gone)
    consultation = answer.consultation
    local_help = SiteSettings.load().emergency_help if consultation.offers_help else ""
    guidance = _present(consultation.guidance, local_help)
    reply = Reply(consultation_id, guidance, flag=consultation.flag, guidance=consultation.guidance)
    if answer.awaited or (consultation.is_open and answer.status not in Answer.SETTLED):
        return replace(reply, outage=WorkerStatus.outage())
    if finish_reason := _FINISH_REASONS.get(answer.status):
        passages = guidance + _present(answer.text, answer.note)
        return replace(reply, passages=passages, finish_reason=finish_reason)
    return replace(reply, error=_failure(answer))


def _present(*passages: str) -> tuple[str, ...]:
    return tuple(filter(None, passages))


def _failure(answer: Answer) -> ApiError:
    if answer.status == Status.STOPPED:
        return ApiError(409, "consultation_stopped", "The consultation was stopped before it was answered.")
    cause = answer.note or answer.consultation.failure
    return ApiError(500, "answer_failed", f"The answer failed. {cause}".strip())
