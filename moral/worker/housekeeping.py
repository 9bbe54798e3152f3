"""What a worker does every few seconds, so that nothing depends on a message arriving."""

import threading
import time
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.utils import timezone

from inference.safety.flagging import choose_flag
from inference.safety.guidance import GUIDANCE
from moral import erasure, transitions
from moral.models import BaseModel, Consultation, SiteSettings, WorkerStatus
from moral.worker.desk import Desk
from moral.worker.lease import recover_expired

RETENTION_BATCH = 500


def report(name: str, base_models: list[str], problem: str) -> None:
    status = {"base_models": base_models, "problem": problem, "seen_at": timezone.now()}
    WorkerStatus.objects.update_or_create(name=name, defaults=status)
    for model in base_models:
        BaseModel.objects.get_or_create(name=model)


def tend_queue(desk: Desk) -> None:
    recover_expired()
    # An engine that is back within a lease's time costs nobody their place.
    lasting = desk.problem and time.monotonic() - desk.last_sound > settings.LEASE_SECONDS
    if lasting and (outage := WorkerStatus.outage()):
        transitions.end(Consultation.objects.queued(), Consultation.State.FAILED, outage)


def fill_seats(desk: Desk) -> None:
    """Take what waits without the broker's help: its message may be lost, or the broker down."""
    if not desk.problem:
        for _ in range(min(desk.free_seats, Consultation.objects.queued().count())):
            threading.Thread(target=desk.work, name="seat", daemon=True).start()


def triage(desk: Desk) -> None:
    """Show safety guidance at once, so that nobody in an emergency waits for it in the queue."""
    if not desk.council:
        return
    waiting = Consultation.objects.queued()
    ids = set(waiting.values_list("pk", flat=True))
    for one in waiting.filter(pk__in=ids - desk.triaged):
        kind = choose_flag(desk.council.guard, one.question, one.earlier_turns(), one.flag or None)
        if kind and kind != one.flag:
            transitions.change(waiting.filter(pk=one.pk), flag=kind, guidance=GUIDANCE[kind].message)
    desk.triaged = ids


def forget_old_data() -> None:
    now = timezone.now()
    if days := SiteSettings.load().retention_days:
        old = Consultation.objects.filter(created_at__lt=now - timedelta(days=days))
        Consultation.objects.filter(pk__in=old.values("pk")[:RETENTION_BATCH]).delete()
    Session.objects.filter(expire_date__lt=now).delete()
    WorkerStatus.objects.filter(seen_at__lt=now - timedelta(days=1)).delete()  # Those that were killed.
    erasure.scrub_if_overdue()
