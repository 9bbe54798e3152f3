"""Changes of a consultation's state. Each takes a query as its condition, so that a race has one winner."""

import logging
from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from moral import broadcast, metrics
from moral.models import Answer, Consultation, Rating

logger = logging.getLogger(__name__)
State = Consultation.State


@transaction.atomic
def change(matching: QuerySet[Consultation], **fields: Any) -> list[UUID]:
    """Update those that still match, and return their ids."""
    ids = list(matching.select_for_update().values_list("pk", flat=True))
    Consultation.objects.filter(pk__in=ids).update(revision=F("revision") + 1, **fields)
    for consultation_id in ids:
        broadcast.changed(consultation_id)
    return ids


@transaction.atomic
def end(matching: QuerySet[Consultation], state: State, failure: str = "") -> list[UUID]:
    ids = change(matching, state=state, failure=failure, finished_at=timezone.now(), lease_expires_at=None)
    cut_short = Answer.Status.STOPPED if state == State.STOPPED else Answer.Status.FAILED
    Answer.objects.filter(consultation__in=ids, status__in=Answer.UNFINISHED).update(status=cut_short)
    metrics.count(metrics.ENDED, state, len(ids))
    for pk in ids:
        level = logging.WARNING if failure else logging.INFO
        logger.log(level, "Consultation %s ended: %s. %s", pk, state, failure)
    return ids


@transaction.atomic
def requeue(
    matching: QuerySet[Consultation], keep: Collection[str] = Answer.SETTLED, **fields: Any
) -> list[UUID]:
    """Empty the answers, except those with a status to `keep`. The safety flag stays."""
    ids = change(
        matching,
        state=State.QUEUED,
        failure="",
        stop_requested=False,
        started_at=None,
        first_word_at=None,
        finished_at=None,
        lease_expires_at=None,
        **fields,
    )
    emptied = Answer.objects.filter(consultation__in=ids).exclude(status__in=keep)
    Rating.objects.filter(answer__in=emptied).delete()
    emptied.update(status=Answer.Status.WAITING, text="", note="", model="", bundle="", estimate=None)
    return ids
