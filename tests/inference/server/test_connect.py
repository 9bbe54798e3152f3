import socket
import threading
import traceback
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from inference import loading
from inference.config import SMALL_MODEL
from inference.errors import ComvasError, InvalidInput, ModelUnavailable
from inference.events import VOICES, Finished
from inference.profile import Profile
from inference.server.address import Address
from inference.server.connection import Connection, Refused
from tests.inference.server.steps import QUESTION, answer
from tests.model_server import environment, serving_models
from tests.scripted import ScriptedGuard


@pytest.fixture
def load(vllm, monkeypatch):
    """`load_council`, without the safety classifier and the reward model."""
    monkeypatch.setattr(loading, "load_guard", ScriptedGuard)
    monkeypatch.setattr(loading, "load_estimator", lambda: lambda text: {"care": 1.0})
    monkeypatch.setattr(loading, "TemptationProbe", lambda estimator: None)

    def load(**variables):
        for name, value in (environment(vllm.url, vllm.bundle) | variables).items():
            monkeypatch.setenv(name, value)
        return closing(loading.load_council())

    return load


@pytest.fixture
def dead_url():
    with socket.socket() as reserved:  # Bound, so that it stays ours, and never listening.
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def endings(council, **options):
    events = council.consult(QUESTION, Profile.equal(), seed=1, **options)
    return {event.voice: event for event in events if isinstance(event, Finished)}


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("http://host:8001", Address("http://host:8001/v1")),
        ("HTTP://[::1]:8001/v1/", Address("http://[::1]:8001/v1")),
        ("https://:s%2Fk@host/api/v1", Address("https://host/api/v1", "Bearer s/k")),
        ("https://me:pw@host/", Address("https://host/v1", "Basic bWU6cHc=")),
    ],
)
def test_an_address_is_read_as_people_write_it(url, expected):
    assert Address.parse(url, "X") == expected
    assert "Bearer" not in repr(expected)


@pytest.mark.parametrize(
    "variables",
    [
        {"COMVAS_ENGINE_URL": "me:secret@127.0.0.1:1"},
        {"COMVAS_ENGINE_URL": "http://me:secret/1@127.0.0.1:1"},
        {"COMVAS_ENGINE_URL": "http://127.0.0.1:1?key=secret"},
        {"COMVAS_ENGINE_URL": "http://:secret@"},
        {"COMVAS_ENGINE_KEY": "secret\nline"},
        {"COMVAS_ENGINE_PATIENCE": "0"},
        {"COMVAS_BASE_MODELS": "http://:secret=@127.0.0.1:1"},
        {"COMVAS_BASE_MODELS": "a=ftp://:secret@127.0.0.1:1"},
        {"COMVAS_BASE_MODELS": "a=http://127.0.0.1:1 a=http://127.0.0.1:2"},
        {"COMVAS_BASE_MODELS": f"{SMALL_MODEL}=http://127.0.0.1:1"},
    ],
)
def test_a_bad_setting_is_named_but_not_quoted_and_leaves_no_thread(load, variables):
    before = set(threading.enumerate())
    with pytest.raises(InvalidInput, match=next(iter(variables)).replace("_KEY", "_URL")) as error:
        load(**variables)
    assert "secret" not in str(error.value)
    assert not [one for one in set(threading.enumerate()) - before if one.name == "model-server"]


def test_an_unreachable_server_is_reported_without_its_password(load, dead_url):
    url = dead_url.replace("//", "//me:hunter2@")
    with pytest.raises(ComvasError, match=r"cannot be reached.*COMVAS_ENGINE_URL") as error:
        load(COMVAS_ENGINE_URL=url)
    assert "hunter2" not in "".join(traceback.format_exception(error.value))


def test_nothing_meant_for_another_service_is_used_or_sent(server, connect, dead_url):
    ambient = dict.fromkeys(["OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"], "x")
    ambient |= dict.fromkeys(["OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy"], dead_url)
    engine = connect(server, OPENAI_CUSTOM_HEADERS="X-Token: x", NO_PROXY="", no_proxy="", **ambient)
    assert answer(engine)[0] == "stop"
    sent = {name for _, headers, _ in server.requests for name in headers}
    assert sent == {"host", "accept", "content-type", "content-length"}


def test_a_redirect_is_not_followed(vllm):
    class Redirect(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(307)
            self.send_header("Location", vllm.url + self.path)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Redirect) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        address = Address.parse(f"http://127.0.0.1:{server.server_port}", "X")
        with closing(Connection(address, 20)) as connection, pytest.raises(Refused) as refusal:
            connection.run(connection.models())
    assert (refusal.value.status, vllm.requests) == (307, [])


def test_each_key_goes_only_to_its_own_server(load, vllm, chat):
    vllm.key, chat.model = "main", "open"
    with pytest.raises(ModelUnavailable, match="API key"):
        load()
    with serving_models(kind="chat", model="llama3.2:3b", key="extra") as locked:
        others = f"open={chat.url}, llama3.2:3b={locked.url.replace('//', '//:extra@')}"
        with load(COMVAS_ENGINE_KEY="main", COMVAS_BASE_MODELS=others) as council:
            assert council.models == [SMALL_MODEL, "open", "llama3.2:3b"]
            for model in council.models:
                assert {one.status for one in endings(council, base_model=model).values()} == {"done"}
    assert len(chat.bodies()) == len(locked.bodies()) == 2
    assert not any("authorization" in headers for _, headers, _ in chat.requests)


@pytest.mark.parametrize("model", ["down", "misnamed"])
def test_a_failing_extra_server_fails_only_its_two_baselines(load, chat, dead_url, model):
    with load(COMVAS_BASE_MODELS=f"down={dead_url} misnamed={chat.url}") as council:
        council.engine.check()
        statuses = {voice: one.status for voice, one in endings(council, base_model=model).items()}
    assert statuses == dict.fromkeys(VOICES, "done") | {"base": "failed", "value_prompted": "failed"}


def test_a_chat_servers_only_model_need_not_be_named(chat, connect):
    chat.model = "small.gguf"
    assert connect(chat, COMVAS_MODEL="").model == "small.gguf"
    chat.model = "one two"
    with pytest.raises(ModelUnavailable, match=r"one, two\. Set COMVAS_MODEL"):
        connect(chat, COMVAS_MODEL="")


def test_a_chosen_bundle_is_not_quietly_dropped(chat, connect, bundle):
    with pytest.raises(ModelUnavailable, match="not vLLM"):
        connect(chat, COMVAS_BUNDLE=str(bundle))


def test_the_council_has_estimates_unless_the_reward_model_is_missing(load, monkeypatch, caplog):
    def missing():
        raise ModelUnavailable("No reward model.")

    with load() as council:
        assert endings(council)["aggregate"].estimate == {"care": 1.0}
    monkeypatch.setattr(loading, "load_estimator", missing)
    with load() as council:
        primary = endings(council)["aggregate"]
    assert (primary.status, primary.estimate) == ("done", None)
    assert "No reward model." in caplog.text
