"""What a client meets while it waits."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import openai
import pytest
from channels.layers import get_channel_layer

from inference.events import Finished, Flagged, Wrote
from inference.safety.guidance import GUIDANCE
from moral import consultations, transitions
from moral.api import following
from moral.api.reply import Reply
from moral.models import ApiKey, Consultation, WorkerStatus
from moral.worker.lease import Lease
from tests.moral.api.client import chat, user
from tests.web import QUESTION, answer_next, answers, ask, configure, wait_for, wait_for_state

pytestmark = pytest.mark.usefixtures("model_ready")


@pytest.fixture
def quick_heartbeat(monkeypatch):
    monkeypatch.setattr(following, "HEARTBEAT_SECONDS", 0.05)


def text_of(stream):
    return "".join(chunk.choices[0].delta.content or "" for chunk in stream)


def test_a_queued_stream_is_kept_alive(api, quick_heartbeat):
    request = {"model": "comvas", "messages": [user(QUESTION)], "stream": True}
    with api.chat.completions.with_streaming_response.create(**request) as response:
        assert response.headers["Content-Type"].startswith("text/event-stream")
        assert list(islice(filter(None, response.iter_lines()), 1, 4)) == [": waiting"] * 3


def test_the_channel_layer_brings_guidance_without_waiting_for_a_heartbeat_or_an_answer(api, monkeypatch):
    monkeypatch.setattr(following, "HEARTBEAT_SECONDS", 3600)
    with chat(api, stream=True) as stream:
        next(stream)
        Lease.claim_next().write([Flagged("medical", GUIDANCE["medical"].message)])
        assert next(stream).choices[0].delta.content == GUIDANCE["medical"].message


def test_the_database_alone_is_enough(api, council, quick_heartbeat, monkeypatch):
    async def unreachable(*arguments):
        raise ConnectionError

    monkeypatch.setattr(get_channel_layer(), "group_add", unreachable)
    stream = chat(api, stream=True)
    saved = answer_next(council)
    assert text_of(stream) == answers(saved)["aggregate"]


def test_the_reply_comes_before_the_other_answers_and_the_client_may_ask_again(api, council):
    configure(open_consultations=1)
    stream = chat(api, stream=True)
    lease = Lease.claim_next()
    lease.write([Finished("aggregate", "done", "Own up.")])
    assert text_of(stream) == "Own up."
    assert Consultation.objects.values_list("state", "stop_requested").get() == ("running", False)
    with chat(api, stream=True):
        assert Consultation.objects.open().count() == 2
        transitions.requeue(lease.held)
        for _ in range(2):
            answer_next(council)
    assert answers(lease.consultation)["aggregate"] == "Own up."
    assert set(answers(lease.consultation, "status").values()) == {"done"}


@pytest.mark.parametrize(
    ("finished", "reason"),
    [(["care"], None), (["aggregate"], None), (["care", "aggregate"], "stop")],
)
def test_an_agents_reply_waits_for_the_primary_answer_too(owner, secret, finished, reason):
    asked = ask(owner)
    Lease.claim_next().write([Finished(voice, "done", "Own up.") for voice in finished])
    assert following.read_reply(asked.pk, "care", ApiKey.objects.get()).finish_reason == reason


@pytest.mark.parametrize("written", [Wrote("aggregate", "Lost. And"), Finished("aggregate", "failed")])
def test_what_a_dead_worker_left_unsettled_is_never_sent(api, council, quick_heartbeat, monkeypatch, written):
    stream = chat(api, stream=True)
    lease = Lease.claim_next()
    lease.write([written])
    reads, read_reply = [], following.read_reply
    monkeypatch.setattr(following, "read_reply", lambda *given: reads.append(1) or read_reply(*given))
    wait_for(lambda: len(reads) > 1)
    transitions.requeue(lease.held)
    saved = answer_next(council)
    assert text_of(stream) == answers(saved)["aggregate"]


def test_closing_a_stream_frees_the_engine(api, worker, engine):
    engine.gate.clear()
    with chat(api, stream=True):
        wait_for(lambda: engine.running)
    wait_for_state(Consultation.objects.get(), "stopped")
    assert not engine.running


def test_giving_up_on_a_whole_answer_leaves_the_queue(api):
    with pytest.raises(openai.APITimeoutError):
        chat(api, timeout=2)
    wait_for_state(wait_for(Consultation.objects.first), "stopped")


def test_going_while_the_question_is_being_saved_still_stops_it(owner, secret):
    saving, gone = threading.Event(), threading.Event()

    def submit():
        saving.set()
        gone.wait()
        return ask(owner)

    async def leave_early(key):
        waiting = asyncio.ensure_future(anext(following.follow(following.in_pool(submit), "care", key)))
        await asyncio.to_thread(saving.wait)
        waiting.cancel()
        gone.set()
        await asyncio.wait([waiting])

    # On a thread of its own, since the browser tests leave a loop running on this one.
    client = threading.Thread(target=asyncio.run, args=[leave_early(ApiKey.objects.get())])
    client.start()
    client.join()
    assert Consultation.objects.get().state == "stopped"


@pytest.mark.parametrize("ticks", range(4))
def test_going_just_as_an_answer_changes_is_not_overlooked(monkeypatch, ticks):
    events = []

    async def listen(consultation_id, changed):
        events.append(changed)

    async def at_once(function, *arguments):
        return Reply(None)

    async def leave():
        replies = following.follow(asyncio.sleep(0, Consultation()), "care", None)
        await anext(replies)
        waiting = asyncio.ensure_future(anext(replies))
        await asyncio.sleep(0.01)
        events[0].set()
        for _ in range(ticks):
            await asyncio.sleep(0)
        was_waiting = waiting.cancel()
        await asyncio.wait([waiting])
        return waiting.cancelled() == was_waiting

    monkeypatch.setattr(following, "_listen", listen)
    monkeypatch.setattr(following, "in_pool", at_once)
    with ThreadPoolExecutor(1) as own_thread:
        assert own_thread.submit(asyncio.run, leave()).result()


@pytest.mark.parametrize(
    ("interruption", "code"),
    [
        (lambda: consultations.stop(Consultation.objects.get()), "consultation_stopped"),
        (lambda: Consultation.objects.get().delete(), "consultation_deleted"),
        (lambda: ApiKey.objects.get().delete(), "invalid_api_key"),
        (lambda: WorkerStatus.objects.all().delete(), "unavailable"),
    ],
)
def test_an_interrupted_stream_ends_in_an_error(api, quick_heartbeat, monkeypatch, interruption, code):
    monkeypatch.setattr(following, "OUTAGE_SECONDS", 0.1)
    stream = chat(api, stream=True)
    interruption()
    with pytest.raises(openai.APIError) as failure:
        text_of(stream)
    assert failure.value.code == code
    wait_for(lambda: not Consultation.objects.open().exists())


def test_a_fault_in_mid_stream_is_an_error_that_quotes_nothing(api, quick_heartbeat, monkeypatch):
    def broken(*arguments):
        raise RuntimeError(QUESTION)

    stream = chat(api, stream=True)
    monkeypatch.setattr(following, "read_reply", broken)
    with pytest.raises(openai.APIError, match=r"^The server met an unexpected fault \(RuntimeError\)\.$"):
        text_of(stream)


def test_with_no_model_running_a_question_is_refused_at_once(api):
    WorkerStatus.objects.all().delete()
    with pytest.raises(openai.InternalServerError, match="No model is running") as refusal:
        chat(api, stream=True)
    assert refusal.value.status_code == 503
