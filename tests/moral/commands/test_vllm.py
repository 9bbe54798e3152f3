import json
import os
import shlex
import sys

import pytest
from django.core.management import CommandError, call_command

from inference.config import SMALL_MODEL
from tests.model_server import ModelServer, write_bundle


@pytest.fixture
def bundle(tmp_path, monkeypatch):
    folder = write_bundle(tmp_path / "a b,c=d", revision="main")
    monkeypatch.setenv("COMVAS_MODEL", SMALL_MODEL)
    monkeypatch.setenv("COMVAS_BUNDLE", str(folder))
    monkeypatch.setenv("COMVAS_ENGINE_KEY", "secret")
    return folder


@pytest.fixture
def start(bundle, monkeypatch):
    def start(*arguments):
        started = []
        monkeypatch.setattr(os, "execve", lambda program, *rest: started.extend(rest))
        call_command("vllm", "--program", sys.executable, *arguments)
        return started

    return start


def after(arguments, option):
    return arguments[arguments.index(option) + 1]


def test_the_flags_undo_vllms_unsuitable_defaults(start):
    arguments, variables = start()
    assert arguments[1:3] == ["serve", SMALL_MODEL]
    assert int(after(arguments, "--max-cpu-loras")) >= int(after(arguments, "--max-loras")) > 6
    assert after(arguments, "--max-lora-rank") == "64"
    assert after(arguments, "--generation-config") == "vllm"
    assert after(arguments, "--host") == "127.0.0.1"
    assert after(arguments, "--revision") == "main"
    assert variables["VLLM_ALLOW_RUNTIME_LORA_UPDATING"] == variables["VLLM_NO_USAGE_STATS"] == "1"


def test_the_names_are_those_that_the_engine_asks_for(start, bundle):
    arguments, _ = start()
    expected = ModelServer(bundle=bundle)
    modules = map(json.loads, arguments[arguments.index("--lora-modules") + 1 :])
    assert {module["name"]: module["path"] for module in modules} == expected.adapters
    assert after(arguments, "--served-model-name") == expected.base == f"{SMALL_MODEL}@main"


def test_a_model_with_no_bundle_is_served_alone(start, monkeypatch):
    monkeypatch.delenv("COMVAS_BUNDLE")
    assert not {"--lora-modules", "--revision"} & set(start()[0])


def test_more_arguments_come_last_and_the_key_is_never_on_the_command_line(start, capsys):
    arguments, variables = start("--", "--tensor-parallel-size", "2")
    assert arguments[-2:] == ["--tensor-parallel-size", "2"]
    assert variables["VLLM_API_KEY"] == "secret"
    assert not start("--print", "--", "--tensor-parallel-size", "2")
    printed = capsys.readouterr().out
    assert shlex.split(printed)[-len(arguments) :] == arguments
    assert "secret" not in printed


@pytest.mark.parametrize(
    ("arguments", "message"), [(["--program", "no-such-vllm"], r"\[gpu\]"), (["--port", "0"], "port")]
)
def test_what_cannot_start_gets_a_message(start, arguments, message):
    with pytest.raises(CommandError, match=message):
        start(*arguments)
