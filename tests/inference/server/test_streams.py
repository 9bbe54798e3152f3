"""What both kinds of server engine do alike."""

import random
from queue import SimpleQueue

import pytest

from inference.engine import Request
from inference.errors import ModelUnavailable
from inference.prompts import plain_prompt
from tests.inference.server.steps import QUESTION, answer, finish, start
from tests.model_server import serving_models
from tests.scripted import REPLY
from tests.web import wait_for


def test_an_answer_streams_whole_and_says_why_it_ended(server, connect):
    engine = connect(server)
    assert answer(engine) == ("stop", REPLY)
    assert answer(engine, max_tokens=2) == ("length", "Honesty matters")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("error", "failed while answering"),
        ("abort", "failed while answering"),
        ("unfinished", "broke off"),
        ("cut", "cannot be reached"),
        ("garbled", "not in the OpenAI format"),
        (400, "too long"),
        (401, "API key"),
        (404, "does not have the model"),
        (500, "HTTP 500"),
    ],
)
def test_a_fault_is_an_error_whose_cause_does_not_quote_the_server(chat, connect, caplog, fault, cause):
    caplog.set_level("INFO")
    engine = connect(chat)
    chat.steer(fault=fault)
    end, text = answer(engine)
    assert end == "error"
    assert cause in text
    assert "zebra" not in text + caplog.text
    assert len(chat.bodies()) == 1
    chat.steer(fault=None)
    assert answer(engine) == ("stop", REPLY)


@pytest.mark.parametrize("script", [{"fault": "stall"}, {"fault": "stall", "after": 0}, {"deaf": True}])
def test_a_stall_ends_the_request_and_frees_the_server(vllm, connect, script):
    engine = connect(vllm)
    engine._connection.patience = 0.2
    vllm.steer(**script)
    assert answer(engine) == ("error", "The model server stopped responding.")
    wait_for(lambda: not vllm.counts["open"])


def test_waiting_behind_moving_streams_is_no_stall_but_being_overtaken_is(vllm, connect, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("inference.server.streams.monotonic", lambda: clock[0])
    monkeypatch.setattr("inference.server.streams._WATCH_SECONDS", 0.001)
    engine = connect(vllm)
    vllm.steer(fault="stall", only="care", after=0, reply="word " * 5000, pace=0.005)
    overtaken, moving, behind = (start(engine, one, max_tokens=5000)[1] for one in ("care", None, "care"))
    moving.get(timeout=60)
    for _ in range(5):  # 75 seconds, in steps shorter than the patience
        clock[0] += 15
        for _ in range(moving.qsize() + 5):
            assert not moving.get(timeout=60).end
    assert finish(overtaken)[0] == "error"
    assert behind.empty()


def test_a_dead_server_fails_its_streams_and_the_check(connect):
    with serving_models() as server:
        engine = connect(server)
        server.steer(fault="pause")
        _, outputs = start(engine)
        wait_for(lambda: server.counts["paused"])
    assert finish(outputs) == answer(engine) == ("error", "The model server cannot be reached.")
    with pytest.raises(ModelUnavailable, match="cannot be reached"):
        engine.check()


def test_cancelling_closes_the_connection_and_is_silent(server, connect):
    engine = connect(server)
    server.steer(fault="pause", after=1)
    request, outputs = start(engine)
    assert outputs.get(timeout=60).text == "Honesty"
    engine.cancel(request)
    wait_for(lambda: server.counts["cancelled"] == 1)
    engine.cancel(request)
    assert outputs.empty()


def test_closing_ends_every_stream_and_refuses_more(server, connect):
    engine = connect(server)
    server.steer(fault="pause")
    request, outputs = start(engine)
    engine.close()
    assert finish(outputs) == ("error", "The model was shut down.")
    engine.cancel(request)
    for refused in (engine.check, lambda: start(engine)):
        with pytest.raises(ModelUnavailable, match="shut down"):
            refused()


def test_350_streams_run_at_once_and_cancelling_some_harms_no_other(vllm, connect):
    engine = connect(vllm, COMVAS_ENGINE_PATIENCE="600")
    vllm.steer(fault="pause")
    streams = {Request(plain_prompt(QUESTION), 50): SimpleQueue() for _ in range(400)}
    dropped = random.Random(0).sample(list(streams), 100)
    for request, outputs in streams.items():
        engine.submit([request], outputs)
        if request in dropped[:50]:  # before it has even connected
            engine.cancel(request)
    wait_for(lambda: vllm.counts["paused"] == 350)
    for request in dropped[50:]:
        engine.cancel(request)
    wait_for(lambda: vllm.counts["open"] == 300)
    vllm.steer(fault=None)
    assert {finish(streams[request]) for request in streams.keys() - dropped} == {("stop", REPLY)}
