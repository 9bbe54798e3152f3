"""Each part fails in turn, while an answer is being written."""

import signal

import pytest
import redis
from celery import Celery

from inference.events import VOICES
from inference.server.connection import SILENT
from moral.worker.tasks import consult_next
from tests.production.stack import kill, stop
from tests.scripted import REPLY
from tests.visitor import Visitor
from tests.waiting import wait_for
from tests.web import PASSWORD, QUESTION


def assert_answered(page):
    answers = page.wait_for("done")["answers"]
    assert {voice: answers[voice]["text"] for voice in answers} == dict.fromkeys(VOICES, REPLY)


def assert_failed_and_retry_works(stack, visitor, page, cause):
    snapshot = page.wait_for("failed")
    assert cause in snapshot["failure"]
    assert snapshot["can_retry"]
    assert {answer["status"] for answer in snapshot["answers"].values()} == {"failed"}
    if not stack.running("engine"):
        stack.start_engine()
    stack.steer(fault=None)
    wait_for(lambda: visitor.status("/healthz") == 200)
    visitor.post(f"{page.path}retry/", form=page.path)
    assert_answered(page)


def attempts(stack, page):
    """(begun, lost)"""
    return stack.postgres.query(
        "SELECT attempt, lost_attempts FROM moral_consultation WHERE id = %s", page.id
    )[0]


def test_a_killed_workers_question_is_answered_by_another(stack, mid_stream):
    kill(*stack.running("worker"))
    stack.steer(fault=None)
    stack.start_worker()
    assert_answered(mid_stream)
    assert attempts(stack, mid_stream)[1] >= 1


def test_a_frozen_worker_that_wakes_up_late_adds_nothing(stack, mid_stream):
    (frozen,) = stack.running("worker")
    frozen.send_signal(signal.SIGSTOP)
    try:
        stack.start_worker()
        wait_for(lambda: attempts(stack, mid_stream)[0] > 1)
        stack.steer(fault=None, pace=0.1)
    finally:
        frozen.send_signal(signal.SIGCONT)
    assert_answered(mid_stream)


def test_a_worker_told_to_stop_hands_its_question_back_even_with_the_broker_down(stack, mid_stream):
    stack.redis.stop()
    assert stop(*stack.running("worker")) == 0
    stack.redis.start()
    mid_stream.wait_for("queued")
    stack.steer(fault=None)
    stack.start_worker()
    assert_answered(mid_stream)


def test_a_page_carries_on_from_another_web_process(stack, visitor, mid_stream):
    (first,) = stack.running("web")
    visitor.address = stack.start_web().address
    kill(first)
    stack.steer(fault=None, pace=0.1)
    assert_answered(mid_stream)


def test_after_redis_restarts_the_same_socket_streams_again(stack, mid_stream):
    stack.redis.stop()
    stack.steer(after=4)  # These words' messages are lost.
    wait_for(lambda: "most" in mid_stream.texts["base"])
    stack.redis.start()
    with redis.from_url(stack.redis.url) as client:
        wait_for(lambda: client.pubsub_channels(f"*{mid_stream.id}"))
    before = mid_stream.deltas
    stack.steer(after=7, pace=0.3)
    wait_for(lambda: mid_stream.deltas > before)
    stack.steer(fault=None, pace=0)
    assert_answered(mid_stream)


def test_with_the_broker_down_people_still_sign_in_ask_and_are_answered(stack, visitor, ask):
    stack.redis.stop()
    newcomer = Visitor(visitor.address)
    assert newcomer.post("/accounts/login/", login="visitor", password=PASSWORD)[0] == "/ask/"
    page = ask()
    wait_for(lambda: visitor.snapshot(page.path)["state"] == "done")  # As the page polls.
    stack.redis.start()
    assert_answered(page)


def test_a_task_delivered_again_and_again_is_answered_once(stack, mid_stream):
    stack.start_worker()
    begun = attempts(stack, mid_stream)
    with (
        Celery(broker=stack.redis.url, set_as_current=False) as app,
        redis.from_url(stack.redis.url) as client,
    ):
        for _ in range(5):
            app.send_task(consult_next.name, task_id="the-same")
        app.send_task("training.tasks.train_next_personal", queue="personal")
        wait_for(lambda: client.llen("celery") == 0)
        stack.steer(fault=None)
        assert_answered(mid_stream)
        assert client.llen("personal") == 1
    again, lost = attempts(stack, mid_stream)
    assert again - begun[0] == lost - begun[1]  # Only a busy machine's lost lease may start it again.


def test_dropped_database_connections_are_replaced(stack, visitor, mid_stream):
    others = "pid <> pg_backend_pid() AND backend_type = 'client backend'"
    assert stack.postgres.query(
        f"SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE {others}"
    )
    assert visitor.status("/history/") == 200
    stack.steer(fault=None)
    assert_answered(mid_stream)


def test_the_database_goes_down_for_longer_than_a_lease(stack, visitor, mid_stream):
    (worker,) = stack.running("worker")
    stack.postgres.stop()
    stack.steer(fault=None)
    assert Visitor(visitor.address).status("/healthz/web") == 503
    wait_for(lambda: "will be picked up again" in worker.output())
    stack.postgres.start()
    assert_answered(mid_stream)


def test_a_killed_engine_is_reported_until_it_is_back(stack, visitor, mid_stream):
    kill(*stack.running("engine"))
    wait_for(lambda: visitor.status("/healthz") == 503)
    assert visitor.status("/healthz/web") == 200
    assert "The model is not available." in visitor.post("/ask/", question=QUESTION)[1]
    assert "The model is not available." in stack.run("worker", "--health").stderr
    assert_failed_and_retry_works(stack, visitor, mid_stream, "model server")


@pytest.mark.parametrize("fault", ["error", "cut", "unfinished"])
def test_a_broken_stream_is_never_shown_as_complete(stack, visitor, mid_stream, fault):
    stack.steer(fault=fault)
    assert_failed_and_retry_works(stack, visitor, mid_stream, "model server")


def test_a_stalled_engine_is_given_up_on(stack, visitor, ask):
    stop(*stack.running("worker"))
    impatient = stack.start_worker(COMVAS_ENGINE_PATIENCE="3")
    stack.steer(fault="stall")
    page = ask()
    page.wait_for("failed")
    stop(impatient)
    stack.start_worker()
    assert_failed_and_retry_works(stack, visitor, page, SILENT)


def test_one_failed_agent_does_not_sink_the_others(stack, visitor, ask):
    stack.steer(fault="error", only="care")
    page = ask()
    snapshot = page.wait_for("done")
    statuses = {voice: answer["status"] for voice, answer in snapshot["answers"].items()}
    assert statuses == dict.fromkeys(VOICES, "done") | {"care": "failed"}
    assert snapshot["can_retry"]
    assert "This answer lacks the perspective of care." in visitor.get(page.path)
