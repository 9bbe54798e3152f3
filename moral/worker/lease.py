"""A worker's hold on a consultation. Once the hold is lost, its writes change nothing."""

import json
import logging
from collections import defaultdict
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from inference.events import Event, Finished, Flagged, Started, Wrote
from moral import broadcast, erasure, metrics, transitions, turns
from moral.models import Answer, Consultation

logger = logging.getLogger(__name__)
State = Consultation.State
DURATION = timedelta(seconds=settings.LEASE_SECONDS)
MAX_LOST_ATTEMPTS = 2

# What `_store` does, in one round trip. A busy worker runs this hundreds of times a second.
_STORE = """
WITH held AS (
    UPDATE moral_consultation SET revision = revision + 1, lease_expires_at = %(expiry)s
    WHERE id = %(id)s AND attempt = %(attempt)s AND state = 'running'
    RETURNING revision, stop_requested
), written AS (
    UPDATE moral_answer SET text = %(texts)s::jsonb ->> voice FROM held
    WHERE consultation_id = %(id)s AND %(texts)s::jsonb ? voice
)
SELECT revision, stop_requested FROM held
"""


class LeaseLost(Exception):
    """The consultation was deleted, or given to another worker."""


class Lease:
    def __init__(self, consultation: Consultation) -> None:
        self.consultation = consultation
        self.stop_requested = False  # As of the latest `keep` or `write`.
        self._streamed: dict[str, str] = defaultdict(str)
        self._has_written = False

    @classmethod
    def claim_next(cls) -> "Lease | None":
        for pk in turns.in_turn():
            with transaction.atomic():
                if transitions.change(
                    Consultation.objects.queued().filter(pk=pk),
                    state=State.RUNNING,
                    attempt=F("attempt") + 1,
                    started_at=timezone.now(),
                    lease_expires_at=timezone.now() + DURATION,
                ):
                    claimed = Consultation.objects.get(pk=pk)
                    metrics.observe(metrics.QUEUE_WAIT, claimed.queued_at)
                    logger.info("Consultation %s started, attempt %d", pk, claimed.attempt)
                    return cls(claimed)
        return None

    @property
    def held(self) -> QuerySet[Consultation]:
        mine = self.consultation
        return Consultation.objects.filter(pk=mine.pk, attempt=mine.attempt, state=State.RUNNING)

    def keep(self) -> None:
        """Renew the lease when it is due. A `write` renews it too."""
        current = self.held.values_list("stop_requested", "lease_expires_at").first()
        if current is None:
            raise LeaseLost
        self.stop_requested, expires_at = current
        if expires_at is None or expires_at - timezone.now() < DURATION * 0.8:
            self.held.update(lease_expires_at=timezone.now() + DURATION)

    def write(self, events: list[Event]) -> None:
        finished = {event.voice for event in events if isinstance(event, Finished)}
        added: dict[str, str] = defaultdict(str)
        for event in events:
            # Words already withdrawn need never be stored.
            if isinstance(event, Wrote) and event.voice not in finished:
                added[event.voice] += _storable(event.delta)
        deltas = [self._append(voice, text) for voice, text in added.items()]
        texts = {voice: self._streamed[voice] for voice in added}
        if changes := [event for event in events if not isinstance(event, Wrote)]:
            with transaction.atomic():
                self._store(texts)
                for change in changes:
                    self._record(change)
                broadcast.changed(self.consultation.pk)
        else:
            broadcast.wrote(self.consultation.pk, self._store(texts), deltas)
        if not self._has_written and (added or any(isinstance(one, Finished) and one.text for one in events)):
            self._has_written = True
            self.held.update(first_word_at=timezone.now())
            metrics.observe(metrics.FIRST_WORD, self.consultation.queued_at)

    def _append(self, voice: str, text: str) -> dict[str, Any]:
        offset = len(self._streamed[voice])
        self._streamed[voice] += text
        return {"voice": voice, "offset": offset, "text": text}

    def _store(self, texts: dict[str, str]) -> int:
        """Save the voices' texts so far and renew the lease. Returns the new revision."""
        mine, expiry = self.consultation, timezone.now() + DURATION
        if connection.vendor == "postgresql":
            values: dict[str, Any] = {"id": mine.pk, "attempt": mine.attempt, "expiry": expiry}
            with connection.cursor() as cursor:
                cursor.execute(_STORE, values | {"texts": json.dumps(texts)})
                current = cursor.fetchone()
        else:
            with transaction.atomic():
                if self.held.update(revision=F("revision") + 1, lease_expires_at=expiry):
                    for voice, text in texts.items():
                        self._update(voice, text=text)
                current = self.held.values_list("revision", "stop_requested").first()
        if current is None:
            raise LeaseLost
        revision, self.stop_requested = current
        return revision

    def _record(self, event: Flagged | Started | Finished) -> None:
        match event:
            case Flagged(kind, message):
                self.held.update(flag=kind, guidance=message)
            case Started(voice, source):
                self._update(voice, status=Answer.Status.WRITING, model=source.model, bundle=source.bundle)
            case Finished(voice, status, text, note, estimate):
                text, note = _storable(text), _storable(note)
                self._update(voice, status=status, text=text, note=note, estimate=estimate)
                if status == Answer.Status.FAILED:
                    metrics.count(metrics.FAILED_ANSWERS, voice)
                    logger.warning("Consultation %s lacks %s: %s", self.consultation.pk, voice, note)
                elif status == Answer.Status.WITHHELD and self._streamed[voice]:
                    erasure.scrub_on_commit()

    def _update(self, voice: str, **fields: Any) -> None:
        Answer.objects.filter(consultation=self.consultation.pk, voice=voice).update(**fields)


def _storable(text: str) -> str:
    return text.replace("\0", "")  # PostgreSQL rejects NUL.


def recover_expired() -> None:
    """Queue again what a dead worker held, but not for ever: the question itself may be what kills it."""
    expired = Consultation.objects.filter(state=State.RUNNING, lease_expires_at__lt=timezone.now())
    if expired.exists():
        lost = transitions.end(expired.filter(stop_requested=True), State.STOPPED)
        lost += transitions.end(
            expired.filter(lost_attempts__gte=MAX_LOST_ATTEMPTS),
            State.FAILED,
            f"The server went down {MAX_LOST_ATTEMPTS + 1} times while answering this question.",
        )
        lost += transitions.requeue(expired, lost_attempts=F("lost_attempts") + 1)
        metrics.count(metrics.LOST_ATTEMPTS, times=len(lost))
        for pk in lost:
            logger.warning("Consultation %s lost its worker", pk)
