from datetime import timedelta

import pytest
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from moral.models import Consultation
from moral.worker.lease import Lease, recover_expired
from tests.web import answer_next, ask


@pytest.fixture
def scrape(client, settings, transactional_db):
    settings.METRICS_TOKEN = "secret"

    def read():
        text = client.get("/metrics", headers={"Authorization": "Bearer secret"}).text
        samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
        return {
            (sample.name.removeprefix("comvas_"), *sample.labels.values()): sample.value for sample in samples
        }

    return read


def test_metrics_are_off_by_default_and_then_need_the_token(client, superuser, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "secret"
    assert superuser.client.get("/metrics").status_code == 401
    assert client.get("/metrics", headers={"Authorization": "Bearer sécret"}).status_code == 401


def test_waits_and_failures_are_counted_and_outlive_their_consultations(
    scrape, queued, owner, council, engine
):
    Consultation.objects.update(queued_at=timezone.now() - timedelta(seconds=61))
    assert scrape()["longest_wait_seconds",] >= 61
    assert (scrape()["consultations", "queued"], scrape()["workers", "ready"]) == (1, 1)
    answer_next(council)
    engine.reply = lambda request: RuntimeError("Out of memory.")
    ask(owner)
    answer_next(council)
    Consultation.objects.all().delete()
    now = scrape()
    assert [now["consultations_ended_total", state] for state in ("done", "stopped", "failed")] == [1, 0, 1]
    assert now["answers_failed_total", "care"] == 1
    assert [now["queue_wait_seconds_bucket", edge] for edge in ("60.0", "300.0", "+Inf")] == [1, 2, 2]
    assert now["first_word_seconds_count",] == 1  # The failed one had no first word.
    assert now["first_word_seconds_sum",] >= 61


def test_a_lost_worker_is_counted(scrape, queued):
    Lease.claim_next()
    Consultation.objects.update(lease_expires_at=timezone.now())
    recover_expired()
    assert scrape()["attempts_lost_total",] == 1
