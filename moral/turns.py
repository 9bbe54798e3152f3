"""The order of the queue: users take turns, so one user's burst costs each other user one place."""

from collections import Counter
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Max

from moral.models import Consultation

# Bounds the search for each user's last turn. One that is missed lets that user go early, once.
_LOOK_BACK = timedelta(minutes=10)


def in_turn() -> list[UUID]:
    """The waiting consultations, in the order in which workers will take them if no more arrive."""
    waiting = list(Consultation.objects.queued().values_list("pk", "user", "queued_at"))
    if len({user for _, user, _ in waiting}) < 2:
        return [pk for pk, _, _ in waiting]
    oldest = waiting[0][2]
    begun = Consultation.objects.filter(
        state__in=Consultation.State.values,  # Naming them lets the index on (state, queued_at) serve.
        queued_at__gte=oldest - _LOOK_BACK,
        started_at__gte=oldest,
    )
    last_turn = dict(begun.order_by().values_list("user").annotate(Max("started_at")))
    rounds: Counter[int] = Counter()
    joined: dict[int, datetime] = {}
    places = {}
    for pk, user, queued_at in waiting:
        # A user joins the line on asking, and goes to the back of it after each turn.
        joined.setdefault(user, max(queued_at, last_turn.get(user, queued_at)))
        places[pk] = rounds[user], joined[user]
        rounds[user] += 1
    return sorted(places, key=places.__getitem__)


def progress(consultation_id: UUID, order: list[UUID]) -> str:
    """What a waiting consultation's page says."""
    position = order.index(consultation_id) + 1 if consultation_id in order else 1  # It was just taken.
    return f"Waiting: number {position} in the queue"
