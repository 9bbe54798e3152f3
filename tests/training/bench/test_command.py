"""The figures' shape and the work behind them. No test judges a time."""

import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from inference.bundle import TRAINABLE_VOICES
from inference.config import SMALL_MODEL
from tests.model_server import environment, serving_models, small_tokenizer, write_bundle
from tests.scripted import ScriptedGuard
from tests.small_model import share_models
from training.bench import reference


@pytest.fixture(autouse=True)
def bundle(tmp_path, monkeypatch):
    monkeypatch.setenv("COMVAS_HOME", str(share_models(tmp_path / "home")))
    monkeypatch.setenv("COMVAS_MODEL", SMALL_MODEL)
    monkeypatch.setenv("COMVAS_BUNDLE", str(write_bundle(tmp_path / "bundle")))
    monkeypatch.setattr("inference.loading.load_guard", ScriptedGuard)
    monkeypatch.setattr("inference.loading.load_estimator", lambda: None)
    return tmp_path / "bundle"


def bench(*arguments):
    call_command("bench", *arguments, stdout=(printed := StringIO()))
    return printed.getvalue()


def test_the_peer_gets_the_reference_jobs_counts_and_adapters_and_nothing_twice(bundle):
    with serving_models(bundle=bundle) as peer:
        figures = json.loads(bench("--cases", "reference_job", "--peer", peer.url, "--json"))
    job = figures["reference_job"]
    assert (figures["peer"], figures["adapters"]) == ("vLLM", list(TRAINABLE_VOICES))
    assert job["speedup"] == pytest.approx(job["peer_seconds"] / job["seconds"], abs=0.02)
    assert 0 < job["primary_seconds"] <= job["seconds"] and job["peak_gigabytes"] > 0.1
    fixed = len(small_tokenizer().preamble(reference.plain_prompt("")))
    work = [(one["model"], len(one["prompt"]) - fixed, one["max_tokens"]) for one in peer.bodies()]
    *agents, aggregator = peer.adapters
    expected = [(name, 48, 48) for name in (*agents, peer.base)] + [
        (peer.base, 96, 48),
        (aggregator, 320, 64),
    ]
    assert sorted(work[-8:]) == sorted(expected)
    assert len({str(one["prompt"]) for one in peer.bodies() if one["model"] == aggregator}) == 3


def test_real_consultations_are_replayed_on_llama_cpp_with_one_adapter_each(bundle, monkeypatch):
    with serving_models(bundle=bundle) as ours, serving_models(kind="llama.cpp", bundle=bundle) as peer:
        for name, value in environment(ours.url, bundle).items():
            monkeypatch.setenv(name, value)
        printed = bench("--cases", "4_users", "--peer", peer.url)
    assert all(words in printed for words in ("llama.cpp", "4 users", "first word seconds", "speedup"))
    scales = [tuple(one["scale"] for one in body["lora"]) for body in peer.bodies()[8:]]
    assert sorted(map(sum, scales)) == [0] * 16 + [1] * 48
    assert len(set(scales)) == 7


def test_transformers_can_be_the_peer(monkeypatch):
    for name in ("ANSWER_TOKENS", "PRIMARY_TOKENS"):
        monkeypatch.setattr(reference, name, 2)
    figures = json.loads(bench("--cases", "reference_job", "--peer", "transformers", "--json"))
    assert figures["peer"] == "transformers" and figures["reference_job"]["peer_seconds"] > 0


@pytest.mark.parametrize(
    ("kind", "message"), [("vllm", "lacks the adapters for care, "), ("chat", "neither vLLM nor llama.cpp")]
)
def test_a_peer_that_cannot_do_the_same_work_is_refused(kind, message):
    with serving_models(kind=kind) as peer, pytest.raises(CommandError, match=message):
        bench("--peer", peer.url)
