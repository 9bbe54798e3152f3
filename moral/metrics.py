"""Prometheus metrics. They are kept in the database, so any web process reports for the whole site."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from itertools import accumulate

from django.db import transaction
from django.db.models import F, Min
from django.utils import timezone
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from inference.events import ALL_VOICES
from moral.models import Consultation, WorkerStatus
from moral.models.site import Tally

State = Consultation.State
QUEUE_WAIT = "comvas_queue_wait_seconds"
FIRST_WORD = "comvas_first_word_seconds"
ENDED = "comvas_consultations_ended"
FAILED_ANSWERS = "comvas_answers_failed"
LOST_ATTEMPTS = "comvas_attempts_lost"

_BUCKETS = ("0.05", "0.1", "0.25", "0.5", "1.0", "2.5", "5.0", "10.0", "30.0", "60.0", "300.0", "+Inf")


def count(metric: str, label: str = "", times: int = 1) -> None:
    if times:
        _add_on_commit(metric, label, times, 0.0)


def observe(metric: str, since: datetime) -> None:
    seconds = max(0.0, (timezone.now() - since).total_seconds())
    _add_on_commit(metric, next(bucket for bucket in _BUCKETS if seconds <= float(bucket)), 1, seconds)


def _add_on_commit(metric: str, label: str, times: int, seconds: float) -> None:
    def add() -> None:
        tally = Tally.objects.filter(metric=metric, label=label)
        update = partial(tally.update, count=F("count") + times, seconds=F("seconds") + seconds)
        if not update():
            Tally.objects.get_or_create(metric=metric, label=label)
            update()

    # Afterwards, so that no consultation waits for this shared row, or fails for it.
    transaction.on_commit(add, robust=True)


class SiteMetrics(Collector):
    def __init__(self) -> None:
        self._tallies = {(tally.metric, tally.label): tally for tally in Tally.objects.all()}

    def collect(self) -> Iterator[Metric]:
        yield self._histogram(QUEUE_WAIT, "From joining the queue to being taken by a worker.")
        yield self._histogram(FIRST_WORD, "From joining the queue to the first word of any answer.")
        ends = (State.DONE, State.STOPPED, State.FAILED)
        yield self._counter(ENDED, "Consultations that ended.", "state", ends)
        yield self._counter(FAILED_ANSWERS, "Answers that the engine failed to write.", "voice", ALL_VOICES)
        lost = self._tally(LOST_ATTEMPTS, "").count
        yield CounterMetricFamily(LOST_ATTEMPTS, "Attempts whose lease ran out.", value=lost)

        now_open = {str(one): Consultation.objects.filter(state=one).count() for one in Consultation.OPEN}
        yield _gauge("comvas_consultations", "Consultations open now.", "state", now_open)
        ready, alive = WorkerStatus.alive().filter(problem="").count(), WorkerStatus.alive().count()
        workers = {"ready": ready, "no_model": max(0, alive - ready)}
        yield _gauge("comvas_workers", "Workers that report.", "state", workers)
        oldest = Consultation.objects.queued().aggregate(at=Min("queued_at"))["at"]
        age = (timezone.now() - oldest).total_seconds() if oldest else 0
        yield GaugeMetricFamily("comvas_longest_wait_seconds", "The age of the oldest in the queue.", age)

    def _tally(self, metric: str, label: str) -> Tally:
        return self._tallies.get((metric, label), Tally())

    def _histogram(self, metric: str, meaning: str) -> Metric:
        tallies = [self._tally(metric, bucket) for bucket in _BUCKETS]
        buckets = list(zip(_BUCKETS, accumulate(tally.count for tally in tallies), strict=True))
        return HistogramMetricFamily(metric, meaning, buckets, sum(tally.seconds for tally in tallies))

    def _counter(self, metric: str, meaning: str, name: str, labels: tuple[str, ...]) -> Metric:
        family = CounterMetricFamily(metric, meaning, labels=[name])
        for label in labels:
            family.add_metric([label], self._tally(metric, label).count)
        return family


def _gauge(metric: str, meaning: str, name: str, values: dict[str, int]) -> Metric:
    family = GaugeMetricFamily(metric, meaning, labels=[name])
    for label, value in values.items():
        family.add_metric([label], value)
    return family
