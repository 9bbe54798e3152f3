"""All that changes on a result page, worded once for the template and the socket."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from inference.events import PERSONAL
from moral import turns
from moral.consultations import can_retry
from moral.models import Answer, Consultation
from moral.shape import outline
from moral.voices import BADGES, as_weights, in_words, source_label

Snapshot = dict[str, Any]
Order = Callable[[], list[UUID]]
State = Consultation.State


def take_snapshot(consultation_id: UUID, user_id: int, order: Order = turns.in_turn) -> Snapshot | None:
    # One query, so that the revision and the texts are of the same moment.
    answers = list(
        Answer.objects.filter(consultation=consultation_id, consultation__user=user_id).select_related(
            "consultation"
        )
    )
    if not answers:
        return None
    consultation = answers[0].consultation
    # Where the council gives only support or a refusal, eight empty cards would be cold.
    council = [answer for answer in answers if answer.voice != PERSONAL]  # That one may fail beforehand.
    silent = all(answer.status == Answer.Status.WITHHELD and not answer.model for answer in council)
    no_advice = silent and not consultation.original_id
    return {
        "revision": consultation.revision,
        "state": consultation.state,
        "progress": _progress(consultation, answers, order),
        "open": consultation.is_open,
        "can_ask_again": not consultation.is_open and not no_advice,
        "can_continue": consultation.state == State.DONE and not no_advice,
        "can_stop": consultation.is_open and not consultation.stop_requested,
        "can_retry": not no_advice and can_retry(consultation, answers),
        "failure": consultation.failure,
        "guidance": consultation.guidance,
        "offers_help": consultation.offers_help,
        "no_advice": council[0].note if no_advice else "",
        "has_answers": not no_advice,
        "answers": {answer.voice: _card(answer) for answer in answers},
    }


def _card(answer: Answer) -> dict[str, Any]:
    estimate = answer.estimate and as_weights(answer.estimate)
    return {
        "status": answer.status,
        "badge": BADGES.get(answer.status, ""),
        "text": answer.text,
        "note": answer.note,
        "source": source_label(answer.voice, answer.model, answer.bundle),
        "done": answer.status == Answer.Status.DONE,
        "estimate": in_words(estimate) if estimate else "",
        "outline": outline(estimate) if estimate else "",
    }


def _progress(consultation: Consultation, answers: list[Answer], order: Order) -> str:
    if consultation.state == State.QUEUED:
        return turns.progress(consultation.pk, order())
    if consultation.state != State.RUNNING:
        return consultation.get_state_display()
    if consultation.stop_requested:
        return "Stopping…"
    finished = sum(answer.status not in Answer.UNFINISHED for answer in answers)
    held = " Each is checked before it is shown." if consultation.flag else ""
    if consultation.original_id:
        return "Being checked before it is shown…" if consultation.flag else "Writing…"
    return f"Answering: {finished} of {len(answers)} finished.{held}"
