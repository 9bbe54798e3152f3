"""A worker's hold on a consultation. Once the hold is lost, its writes change nothing."""

from collections import defaultdict
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from inference.events import Event, Finished, Flagged, Started, Wrote
from moral import broadcast, erasure, transitions
from moral.models import Answer, Consultation

State = Consultation.State
DURATION = timedelta(seconds=20)
MAX_LOST_ATTEMPTS = 2


class LeaseLost(Exception):
    """The consultation was deleted, or given to another worker."""


class Lease:
    def __init__(self, consultation: Consultation) -> None:
        self.consultation = consultation
        self._streamed: dict[str, str] = defaultdict(str)
        self._has_written = False

    @classmethod
    def claim_next(cls) -> "Lease | None":
        while first := Consultation.objects.queued().values_list("pk", flat=True).first():
            with transaction.atomic():
                if transitions.change(
                    Consultation.objects.queued().filter(pk=first),
                    state=State.RUNNING,
                    attempt=F("attempt") + 1,
                    started_at=timezone.now(),
                    lease_expires_at=timezone.now() + DURATION,
                ):
                    return cls(Consultation.objects.get(pk=first))
        return None

    @property
    def held(self) -> QuerySet[Consultation]:
        mine = self.consultation
        return Consultation.objects.filter(pk=mine.pk, attempt=mine.attempt, state=State.RUNNING)

    def keep(self) -> bool:
        """Renew the lease when it is due, and say whether the user has asked to stop."""
        current = self.held.values_list("stop_requested", "lease_expires_at").first()
        if current is None:
            raise LeaseLost
        stop_requested, expires_at = current
        if expires_at is None or expires_at - timezone.now() < DURATION * 0.8:
            self.held.update(lease_expires_at=timezone.now() + DURATION)
        return stop_requested

    @transaction.atomic
    def write(self, events: list[Event]) -> None:
        if not self.held.update(revision=F("revision") + 1):
            raise LeaseLost
        if not self._has_written and any(isinstance(event, Wrote | Finished) for event in events):
            self._has_written = True
            self.held.update(first_word_at=timezone.now())
        finished = {event.voice for event in events if isinstance(event, Finished)}
        added: dict[str, str] = defaultdict(str)
        for event in events:
            if not isinstance(event, Wrote):
                self._record(event)
            elif event.voice not in finished:  # Words already withdrawn need never be stored.
                added[event.voice] += _storable(event.delta)
        deltas = [self._append(voice, text) for voice, text in added.items()]
        if all(isinstance(event, Wrote) for event in events):
            broadcast.wrote(self.consultation.pk, self.held.values_list("revision", flat=True).get(), deltas)
        else:
            broadcast.changed(self.consultation.pk)

    def _append(self, voice: str, text: str) -> dict[str, Any]:
        offset = len(self._streamed[voice])
        self._streamed[voice] += text
        self._update(voice, text=self._streamed[voice])
        return {"voice": voice, "offset": offset, "text": text}

    def _record(self, event: Flagged | Started | Finished) -> None:
        match event:
            case Flagged(kind, message):
                self.held.update(flag=kind, guidance=message)
            case Started(voice, source):
                self._update(voice, status=Answer.Status.WRITING, model=source.model, bundle=source.bundle)
            case Finished(voice, status, text, note, estimate):
                self._update(voice, status=status, text=_storable(text), note=note, estimate=estimate)
                if status == Answer.Status.WITHHELD and self._streamed[voice]:
                    erasure.scrub_on_commit()

    def _update(self, voice: str, **fields: Any) -> None:
        Answer.objects.filter(consultation=self.consultation.pk, voice=voice).update(**fields)


def _storable(text: str) -> str:
    return text.replace("\0", "")  # PostgreSQL rejects NUL.


def recover_expired() -> None:
    """Queue again what a dead worker held, but not for ever: the question itself may be what kills it."""
    expired = Consultation.objects.filter(state=State.RUNNING, lease_expires_at__lt=timezone.now())
    if expired.exists():
        transitions.end(expired.filter(stop_requested=True), State.STOPPED)
        transitions.end(
            expired.filter(lost_attempts__gte=MAX_LOST_ATTEMPTS),
            State.FAILED,
            f"The server went down {MAX_LOST_ATTEMPTS + 1} times while answering this question.",
        )
        transitions.requeue(expired, lost_attempts=F("lost_attempts") + 1)
