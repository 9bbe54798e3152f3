"""Puts a stored consultation to the council."""

import threading
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

from inference.events import PERSONAL, Event, Finished
from inference.foundations import FOUNDATION_KEYS
from inference.profile import Profile
from moral.models import Answer, Consultation, PersonalModel, SiteSettings

if TYPE_CHECKING:
    from inference.council import Council


def consult(council: "Council", consultation: Consultation, cancel: threading.Event) -> Iterator[Event]:
    """The database is read here and now, so that any thread may take the events."""
    voices = set(consultation.answers.exclude(status__in=Answer.SETTLED).values_list("voice", flat=True))
    personal, refusals = consultation.personal if PERSONAL in voices else None, []
    if PERSONAL in voices and (note := _why_not(personal, council.engine.model)):
        personal, refusals = None, [Finished(PERSONAL, "failed", note=note)]
    events = council.consult(
        consultation.question,
        Profile(consultation.weights),
        seed=consultation.seed,
        base_model=consultation.base_model or None,
        flag=consultation.flag or None,
        cancel=cancel,
        voices=voices,
        known=_agents_answers(consultation.original or consultation),
        earlier=consultation.earlier_turns(),
        personal=personal.unpacked() if personal else None,
    )
    return chain(refusals, events)


def _why_not(personal: PersonalModel | None, model: str) -> str:
    if not SiteSettings.load().personal_models:
        return "Personal models have been turned off on this site."
    if not (personal and personal.archive and personal.model == model):
        return "The personal model has been deleted, or was trained for another base model."
    return ""


def _agents_answers(consultation: Consultation) -> dict[str, str]:
    done = consultation.answers.filter(voice__in=FOUNDATION_KEYS, status=Answer.Status.DONE)
    return dict(done.values_list("voice", "text"))
