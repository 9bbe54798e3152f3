"""The real Celery worker and its housekeeping."""

from datetime import timedelta
from types import SimpleNamespace

import pytest
from celery.signals import before_task_publish
from django.utils import timezone

from inference.errors import ModelUnavailable
from moral import consultations
from moral.models import Consultation, WorkerStatus
from moral.worker.desk import Desk
from moral.worker.housekeeping import report, tend_queue, triage
from moral.worker.service import running_worker
from moral.worker.tasks import consult_next
from tests.scripted import REPLY
from tests.web import answers, ask, configure, wait_for, wait_for_state, wait_for_words

pytestmark = pytest.mark.django_db(transaction=True)


def test_messages_hold_no_text_and_extra_ones_do_no_harm(worker, owner, engine):
    messages = []

    def record(**message):
        messages.append(repr(message))

    before_task_publish.connect(record)
    consultation = ask(owner)
    consult_next.delay()
    assert wait_for_state(consultation, "done").attempt == 1
    assert len(engine.requests) == 8
    assert messages
    assert "marzipan" not in "".join(messages)


def test_stop_and_deletion_free_the_engine(worker, owner, engine):
    engine.gate.clear()
    stopped, deleted = ask(owner), ask(owner)
    wait_for_words(stopped)
    wait_for_words(deleted)
    consultations.stop(stopped)
    deleted.delete()
    wait_for_state(stopped, "stopped")
    wait_for(lambda: not engine.running)
    assert Consultation.objects.count() == 1


def test_guidance_does_not_wait_in_the_queue(council, owner, engine, guard, settings):
    settings.CONCURRENCY = 1
    engine.gate.clear()
    with running_worker("test", council):
        wait_for_words(ask(owner))
        guard.kind = "medical"
        urgent = ask(owner)
        flagged = wait_for(Consultation.objects.filter(pk=urgent.pk, flag="medical").first)
        assert flagged.state == "queued"
        assert "emergency" in flagged.guidance


def test_a_waiting_question_that_is_already_flagged_gets_the_guidance_for_what_it_says(queued, council):
    Consultation.objects.update(flag="abuse")
    council.guard.kind = "self_harm"
    triage(SimpleNamespace(council=council, triaged=set()))
    assert Consultation.objects.values_list("state", "flag").get() == ("queued", "self_harm")


def test_a_shutdown_leaves_the_question_for_the_next_start(council, owner, engine):
    engine.gate.clear()
    with running_worker("test", council):
        wait_for_words(consultation := ask(owner))
    wait_for_state(consultation, "queued")
    engine.gate.set()
    with running_worker("test", council):
        assert wait_for_state(consultation, "done").lost_attempts == 0
    assert answers(consultation)["base"] == REPLY


def test_waiting_questions_fail_with_the_reason_if_the_model_has_gone(queued, settings):
    settings.LEASE_SECONDS = 0
    with running_worker("idle", None, "No such model."):
        assert wait_for_state(queued, "failed").failure == "No such model."


def test_only_consultations_past_the_retention_period_are_deleted(council, queued, owner):
    recent = ask(owner)
    for consultation, days in ((queued, 31), (recent, 29)):
        Consultation.objects.filter(pk=consultation.pk).update(created_at=timezone.now() - timedelta(days))
    configure(retention_days=30)
    with running_worker("test", council):
        wait_for(lambda: Consultation.objects.count() < 2)
    assert Consultation.objects.get() == recent


def test_a_worker_whose_engine_has_gone_leaves_the_queue_for_when_it_is_back(
    council, queued, engine, settings
):
    def gone():
        raise ModelUnavailable("It cannot be reached.")

    settings.LEASE_SECONDS = 600
    desk, engine.check = Desk(council), gone
    desk.check_engine()
    report("idle", council.models, desk.problem)
    desk.work()
    tend_queue(desk)
    assert WorkerStatus.outage() == "The model is not available. It cannot be reached."
    assert Consultation.objects.get().state == "queued"
    del engine.check
    desk.check_engine()
    desk.work()
    assert Consultation.objects.get().state == "done"
