"""The council and its engine on a real vLLM, whose program TEST_VLLM names.

It uses the small model with random adapters, or else the bundle in TEST_VLLM_BUNDLE and its model.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing, nullcontext
from pathlib import Path
from queue import SimpleQueue
from types import SimpleNamespace
from urllib.request import urlopen

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from inference import config
from inference.bundle import Bundle, write_manifest
from inference.engine import Prompt, Request
from inference.errors import ModelUnavailable
from inference.events import PERSONAL, VOICES, Finished
from inference.loading import load_council
from inference.names import base_name
from inference.profile import Profile
from inference.server.address import Address
from inference.server.connect import main_engine
from inference.server.connection import Connection, Refused
from tests import served
from tests.inference.server.steps import QUESTION, answer
from tests.model_server import write_bundle
from tests.production.page import Page
from tests.production.stack import migrated_stack
from tests.small_model import share_models
from tests.visitor import Visitor
from tests.waiting import wait_for

COMVAS = [sys.executable, str(Path(__file__).parents[3] / "manage.py")]
KEY = "key-of-the-tests"


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    home = share_models(tmp_path_factory.mktemp("home"))
    folder = Path(os.environ.get("TEST_VLLM_BUNDLE") or write_bundle(home / "bundle")).absolute()
    bundle, log = Bundle.load(folder), home / "vllm.log"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    with pytest.MonkeyPatch.context() as patch, log.open("w") as output:
        variables = {"HOME": home, "MODEL": bundle.model, "BUNDLE": folder, "ENGINE_URL": url}
        for name, value in (variables | {"ENGINE_KEY": KEY, "ENGINE_PATIENCE": 300}).items():
            patch.setenv(f"COMVAS_{name}", str(value))
        # In the commands, the tests' settings would remove these variables again.
        patch.delenv("DJANGO_SETTINGS_MODULE")
        command = [*COMVAS, "vllm", "--port", str(port), "--program", os.environ["TEST_VLLM"]]
        with subprocess.Popen(command, stdout=output, stderr=output) as process:
            try:
                while "Application startup complete" not in log.read_text():
                    assert process.poll() is None, log.read_text()
                    time.sleep(1)
                yield SimpleNamespace(url=url, bundle=bundle, folder=folder, log=log)
            finally:
                process.terminate()


@pytest.fixture(scope="module")
def council(real):
    with closing(load_council()) as council:
        yield council


@pytest.fixture
def connection(real):
    with closing(Connection(Address.parse(real.url, "", KEY), 300)) as connection:
        yield connection


def metric(real, name):
    with urlopen(f"{real.url}/metrics") as response:
        return float(re.search(rf"^{name}\S* (\S+)", response.read().decode(), re.MULTILINE)[1])


def first_adapter(real):
    return next(iter(real.bundle.adapters.items()))


def widened(source, target, rename=lambda name: name):
    """The same change to the model, written at rank 64."""
    settings = json.loads((source / "adapter_config.json").read_text())
    times = 64 // settings["r"]
    tensors = {
        rename(name): np.tile(tensor, (times, 1) if "lora_A" in name else (1, times))
        for name, tensor in load_file(source / "adapter_model.safetensors").items()
    }
    target.mkdir(parents=True)
    save_file(tensors, target / "adapter_model.safetensors")
    (target / "adapter_config.json").write_text(json.dumps(settings | {"r": settings["r"] * times}))
    return target


def test_the_ask_command_gets_every_answer_and_the_log_holds_no_question(real):
    command = [*COMVAS, "ask", QUESTION, "--profile", "care=5,loyalty=3", "--seed", "1", "--json"]
    answers = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)["answers"]
    print(json.dumps(answers, indent=1))
    assert {voice: one["status"] for voice, one in answers.items()} == dict.fromkeys(VOICES, "done")
    assert {voice for voice, one in answers.items() if one["trained"]} == set(real.bundle.adapters)
    assert len({one["text"] for one in answers.values()}) > len(real.bundle.adapters)
    assert "zebra" not in real.log.read_text()


def test_a_page_is_answered_through_postgresql_redis_and_a_separate_worker(real, tmp_path):
    share_models(tmp_path / "home")
    variables = {f"COMVAS_{name}": os.environ[f"COMVAS_{name}"] for name in ("MODEL", "BUNDLE", "ENGINE_URL")}
    with migrated_stack(tmp_path, **variables) as stack:
        stack.start_worker(served.REAL)
        visitor = Visitor(stack.start_web().address).sign_up()
        page = Page(visitor, visitor.post("/ask/", question=QUESTION)[0])
        wait_for(lambda: page.snapshot["state"] in ("done", "failed"), seconds=600)
        page.closed = True
        stored = stack.postgres.query("SELECT voice, text, bundle FROM moral_answer")
    print(json.dumps(page.texts, indent=1))
    assert (page.snapshot["state"], page.gaps) == ("done", 0) and page.deltas
    assert page.texts == {voice: text for voice, text, _ in stored}
    assert {voice for voice, _, bundle in stored if bundle} == set(real.bundle.adapters)


def test_a_personal_adapter_of_rank_64_applies_and_is_unloaded(real, council, connection, tmp_path):
    engine, (voice, source) = council.engine, first_adapter(real)
    before = connection.run(connection.models()).keys()
    with engine.serving(widened(source, tmp_path / "mine")) as name:
        mine, same, base = (answer(engine, adapter, max_tokens=16) for adapter in (name, voice, None))
    assert mine == same != base
    assert mine[0] != "error"
    assert connection.run(connection.models()).keys() == before
    assert not list(config.adapters_folder().iterdir())


def test_a_consultation_has_a_personal_voice(real, council):
    personal = nullcontext(first_adapter(real)[1])
    events = council.consult(QUESTION, Profile.equal(), seed=1, voices=[], personal=personal)
    assert [(one.voice, one.status) for one in events if isinstance(one, Finished)] == [(PERSONAL, "done")]


def test_an_adapter_whose_module_names_match_nothing_is_caught(real, council, tmp_path):
    folder = widened(
        first_adapter(real)[1], tmp_path / "a", lambda name: name.replace(".layers", ".x.layers")
    )
    with pytest.raises(ModelUnavailable, match="has no effect"), council.engine.serving(folder):
        pass


def test_another_bundle_or_model_is_caught(real, tmp_path, monkeypatch):
    voice, source = first_adapter(real)
    widened(source, tmp_path / voice)
    write_manifest(tmp_path, real.bundle.model, real.bundle.revision, [voice], {})
    monkeypatch.setenv("COMVAS_BUNDLE", str(tmp_path))
    with pytest.raises(ModelUnavailable, match=f"lacks this bundle's adapters for {voice}"):
        main_engine()
    shutil.rmtree(tmp_path / voice)
    write_manifest(tmp_path, real.bundle.model, None if real.bundle.revision else "main", [], {})
    with pytest.raises(ModelUnavailable, match="The model server has “"):
        main_engine()


def test_cancelling_stops_the_server(real, council):
    counting = Prompt((("user", "Count from 1 to 1000."),), "1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11,")
    request, outputs = Request(counting, 2000), SimpleQueue()
    before = metric(real, "vllm:generation_tokens_total")
    council.engine.submit([request], outputs)
    assert not outputs.get(timeout=300).end
    council.engine.cancel(request)
    while metric(real, "vllm:num_requests_running"):
        time.sleep(0.2)
    assert metric(real, "vllm:generation_tokens_total") - before < 100
    assert metric(real, "process_start_time_seconds") < time.time()


def test_the_refusals_are_those_that_the_scripted_server_gives(real, connection, monkeypatch):
    base = base_name(real.bundle.model, real.bundle.revision)
    for status, body in {
        404: {"model": "x", "prompt": [9]},
        400: {"model": base, "prompt": [9] * 9000},
    }.items():
        with pytest.raises(Refused) as refusal:
            connection.run(connection.post("/completions", body))
        assert refusal.value.status == status
    monkeypatch.delenv("COMVAS_ENGINE_KEY")
    with pytest.raises(ModelUnavailable, match="API key"):
        main_engine()
