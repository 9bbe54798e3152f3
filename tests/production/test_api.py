"""The API across processes, on PostgreSQL and Redis."""

import re
from uuid import uuid4

import pytest

from tests.moral.api.client import chat, connect, outcome
from tests.scripted import REPLY
from tests.waiting import wait_for


@pytest.fixture
def api(visitor):
    _, page = visitor.post("/account/keys/", name=uuid4().hex)
    with connect(visitor.address, re.search(r'id="secret" value="(.+?)"', page)[1]) as client:
        yield client


def open_stream(stack, api, visitor):
    """A stream whose consultation is part written, and that consultation's path."""
    wait_for(lambda: not stack.postgres.query("SELECT 1 FROM moral_consultation WHERE state = 'running'"))
    stack.steer(fault="pause", after=2)
    stream = chat(api, stream=True)
    path = f"/consultations/{next(stream).id.removeprefix('chatcmpl-')}/"
    wait_for(lambda: visitor.snapshot(path)["answers"]["base"]["text"])
    return stream, path


def test_a_client_is_answered_by_another_process_and_stops_it_by_leaving(stack, api, visitor):
    assert outcome(api, stream=False) == outcome(api, model="agent:care", stream=True) == (REPLY, "stop")
    stream, path = open_stream(stack, api, visitor)
    stream.close()
    wait_for(lambda: visitor.snapshot(path)["state"] == "stopped")


def test_a_stream_outlives_redis(stack, api, visitor):
    stream, _ = open_stream(stack, api, visitor)
    stack.redis.stop()
    stack.steer(fault=None)
    assert "".join(chunk.choices[0].delta.content or "" for chunk in stream) == REPLY
