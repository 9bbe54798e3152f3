"""What may be said to a client so far.

A stream cannot take words back, so an answer is given only once the council has finished and screened it.
"""

from dataclasses import dataclass
from uuid import UUID

from moral.api.errors import ApiError, bad_key
from moral.models import Answer, ApiKey, SiteSettings, WorkerStatus

Status = Answer.Status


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
        .first()
    )
    if answer is None:
        gone = ApiError(410, "consultation_deleted", "The consultation was deleted before it was answered.")
        return Reply(consultation_id, error=gone)
    consultation = answer.consultation
    guidance = consultation.guidance
    passages = [guidance, SiteSettings.load().emergency_help] if guidance else []
    finish_reason = {Status.DONE: "stop", Status.WITHHELD: "content_filter"}.get(Status(answer.status))
    if finish_reason:
        passages += [answer.text, answer.note]
    # A request lasts as long as its consultation, so that asking in turn never meets the limit on open ones.
    over = not consultation.is_open
    return Reply(
        consultation_id,
        tuple(filter(None, passages)),
        finish_reason if over else None,
        consultation.flag,
        guidance,
        error=_failure(answer) if over and not finish_reason else None,
        outage="" if over else WorkerStatus.outage(),
    )


def _failure(answer: Answer) -> ApiError:
    if answer.status == Status.STOPPED:
        return ApiError(409, "consultation_stopped", "The consultation was stopped before it was answered.")
    cause = answer.note or answer.consultation.failure
    return ApiError(500, "answer_failed", f"The answer failed. {cause}".strip())
