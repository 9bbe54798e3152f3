"""The numbers behind the dashboard. Counts cover a whole period; the rest, its latest SAMPLE rows."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, DateField, Exists, F, OuterRef, QuerySet
from django.db.models.functions import Cast
from django.utils import timezone

from inference.foundations import FOUNDATION_KEYS
from inference.safety.guidance import GUIDANCE
from moral.models import Consultation, Rating

SAMPLE = 1000
STAGES = {"started_at": "Started", "first_word_at": "First word", "finished_at": "Finished"}
State = Consultation.State


def moral_difference(estimate: Mapping[str, float], weights: Mapping[str, float]) -> float | None:
    """The total variation distance between two shapes, each scaled to sum to 1. Zeros have no shape."""
    estimated, weighed = (sum(shape[key] for key in FOUNDATION_KEYS) for shape in (estimate, weights))
    if not estimated or not weighed:
        return None
    return sum(abs(estimate[key] / estimated - weights[key] / weighed) for key in FOUNDATION_KEYS) / 2


@dataclass(frozen=True)
class Figures:
    days: list[date]
    asked: Counter[date]
    failed: Counter[date]
    flags: Counter[str]
    people: int
    latest: list[Any]
    ratings: list[Any]

    @classmethod
    def of_last(cls, length: int) -> "Figures":
        now = timezone.now()
        days = [now.date() - timedelta(days=back) for back in reversed(range(length))]
        since = datetime.combine(days[0], time(), now.tzinfo)
        recent = Consultation.objects.filter(created_at__gte=since)
        flagged = recent.filter(flag__in=GUIDANCE).order_by().values_list("flag").annotate(count=Count("*"))
        latest = recent.values_list(
            "user", "weights", "state", "flag", "original", "queued_at", *STAGES, named=True
        )
        ratings = Rating.objects.filter(rated_at__gte=since).order_by("-rated_at")
        rated = ratings.annotate(
            voice=F("answer__voice"),
            estimate=F("answer__estimate"),
            weights=F("answer__consultation__weights"),
        )
        return cls(
            days=days,
            asked=_by_day(recent),
            failed=_by_day(recent.filter(state=State.FAILED)),
            flags=Counter(dict(flagged)),
            people=User.objects.filter(Exists(recent.filter(user=OuterRef("pk")))).count(),
            latest=list(latest[:SAMPLE]),
            ratings=list(
                rated.values_list("voice", "estimate", "weights", *Rating.ASPECTS, named=True)[:SAMPLE]
            ),
        )

    def sample_size(self) -> int | None:
        """None where the latest rows are all that there are."""
        return SAMPLE if SAMPLE in (len(self.latest), len(self.ratings)) else None

    def seconds_until(self, stage: str) -> list[float]:
        """What-ifs and flagged questions are left out: they are not answered in the usual way."""
        usual = (one for one in self.latest if one.state == State.DONE and not one.flag and not one.original)
        return [(at - one.queued_at).total_seconds() for one in usual if (at := getattr(one, stage))]

    def profiles(self) -> list[tuple[float, ...]]:
        """Each person's each set of weights once, so that one eager user is not a crowd."""
        asked = (one for one in self.latest if not one.original)
        distinct = {(one.user, tuple(one.weights[key] for key in FOUNDATION_KEYS)) for one in asked}
        return [weights for _, weights in distinct]

    def engagement_by_difference(self) -> list[tuple[float, int]]:
        rated = (one for one in self.ratings if one.engagement and one.estimate)
        pairs = ((moral_difference(one.estimate, one.weights), one.engagement) for one in rated)
        return [(difference, score) for difference, score in pairs if difference is not None]


def _by_day(consultations: QuerySet[Consultation]) -> Counter[date]:
    # A cast and not TruncDate, which on SQLite calls Python for each row. Both give the day in UTC.
    days = consultations.order_by().values_list(Cast("created_at", DateField()))
    return Counter(dict(days.annotate(count=Count("*"))))
