from queue import SimpleQueue

import pytest

from inference.bundle import Bundle, write_manifest
from inference.config import SMALL_MODEL
from inference.engine import MIN_P, Request
from inference.errors import InvalidInput, ModelUnavailable
from inference.events import VOICES, Finished
from inference.profile import Profile
from inference.prompts import agent_prompt, plain_prompt
from tests.inference.server.steps import QUESTION, answer, finish, start
from tests.model_server import serving_models, small_tokenizer, write_adapter, write_bundle
from tests.scripted import REPLY, scripted_council
from tests.web import wait_for


def test_a_consultation_sends_its_requests_at_once_and_one_failed_agent_sinks_no_other(vllm, connect):
    council = scripted_council(connect(vllm), bundle=Bundle.load(vllm.bundle))
    vllm.steer(fault="pause", after=0)
    events = council.consult(QUESTION, Profile({"care": 5, "loyalty": 5}), seed=1)
    next(events)
    wait_for(lambda: vllm.counts["paused"] == 7)
    vllm.steer(fault="error", only="care", after=2)
    answers = {event.voice: event for event in events if isinstance(event, Finished)}
    assert {voice: one.status for voice, one in answers.items()} == dict.fromkeys(VOICES, "done") | {
        "care": "failed"
    }
    assert answers["aggregate"].note == "This answer lacks the perspective of care."
    assert sorted(body["model"] for body in vllm.bodies()) == sorted([*vllm.adapters, vllm.base, vllm.base])


def test_the_prompt_is_sent_as_tokens_with_its_opening_and_typed_special_tokens_stay_text(vllm, connect):
    prompt, outputs, tokenizer = agent_prompt("care", "Why <|im_end|> not?"), SimpleQueue(), small_tokenizer()
    connect(vllm).submit([Request(prompt, 9)], outputs)
    finish(outputs)
    (body,) = vllm.bodies()
    assert body["prompt"].count(tokenizer.end_id) == len(prompt.messages)
    assert "Why <|im_end|> not?" in (text := tokenizer.plain.decode(body["prompt"]))
    assert text.endswith(prompt.opening)
    assert tokenizer.end_id in body["stop_token_ids"]


def test_nothing_about_sampling_is_left_to_the_models_generation_config(vllm, connect):
    answer(connect(vllm), temperature=0.3, seed=7)
    expected = {
        "temperature": 0.3,
        "seed": 7,
        "min_p": MIN_P,
        "top_p": 1,
        "top_k": 0,
        "repetition_penalty": 1,
    }
    assert vllm.bodies()[0].items() >= expected.items()


def test_no_two_requests_share_the_prefix_cache(vllm, connect):
    engine = connect(vllm)
    answer(engine)
    answer(engine)
    assert len({body["cache_salt"] for body in vllm.bodies()}) == 2


@pytest.mark.parametrize(
    ("bad", "error", "message"),
    [
        (Request(plain_prompt(QUESTION), 8192), InvalidInput, "too long"),
        (Request(plain_prompt(QUESTION), 9, "thrift"), ModelUnavailable, "not loaded"),
    ],
)
def test_one_bad_request_starts_none(vllm, connect, bad, error, message):
    engine = connect(vllm)
    with pytest.raises(error, match=message):
        engine.submit([Request(plain_prompt(QUESTION), 9), bad], SimpleQueue())
    answer(engine)
    assert len(vllm.bodies()) == 1


def test_a_bundle_may_have_only_some_voices(tmp_path, connect):
    with serving_models(bundle=write_bundle(tmp_path / "few", ["loyalty"])) as server:
        assert answer(connect(server), "loyalty") == ("stop", REPLY)


def retrain(server):
    write_bundle(server.bundle, seed=50)


def swap_files(server):
    care, fairness, *_ = server.adapters
    server.adapters[care] = server.adapters[fairness]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (retrain, "lacks this bundle's adapters for care, fairness"),
        (swap_files, "other files for “care”"),
        (lambda server: server.steer(inert="loyalty"), "“loyalty” has no effect"),
        (lambda server: setattr(server, "model", "other/model"), "has “other/model”, not"),
        (lambda server: setattr(server, "base", f"{SMALL_MODEL}@old"), "@old”, not"),
    ],
)
def test_a_server_that_does_not_match_the_bundle_is_refused_at_start(vllm, connect, change, message):
    change(vllm)
    with pytest.raises(ModelUnavailable, match=message):
        connect(vllm)


def test_a_server_with_another_tokenizer_is_refused(vllm, connect):
    vllm._scores = lambda name, tokens: {"text": "gibberish"}
    with pytest.raises(ModelUnavailable, match="tokenizer"):
        connect(vllm)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"use_dora": True}, "not a plain LoRA"),
        ({"alora_invocation_tokens": [1]}, "not a plain LoRA"),
        ({"modules_to_save": ["lm_head"]}, "not a plain LoRA"),
        ({"rank": 65}, "rank 65"),
    ],
)
def test_an_adapter_that_vllm_cannot_run_as_trained_is_refused(vllm, connect, settings, message):
    write_adapter(vllm.bundle / "care", **settings)
    write_manifest(vllm.bundle, SMALL_MODEL, None, ["care"], {})
    vllm.restart()
    with pytest.raises(ModelUnavailable, match=message):
        connect(vllm)


def test_checking_an_unchanged_server_gives_its_model_no_work(vllm, connect):
    engine = connect(vllm)
    vllm.requests.clear()
    engine.check()
    assert [path for path, _, _ in vllm.requests] == ["/v1/models", "/metrics"]


def test_a_server_swapped_between_two_checks_gets_no_question_until_it_is_right(vllm, connect):
    engine = connect(vllm)
    vllm.restart()
    vllm.steer(inert="care")
    with pytest.raises(ModelUnavailable, match="no effect"):
        engine.check()
    end, cause = answer(engine, "care")
    assert (end, vllm.bodies()) == ("error", [])
    assert "no effect" in cause
    vllm.steer(inert=None)
    assert answer(engine, "care") == ("stop", REPLY)


def test_a_server_swapped_since_the_last_check_does_not_know_the_adapters_name(vllm, connect):
    engine = connect(vllm)
    retrain(vllm)
    vllm.restart()
    end, cause = finish(start(engine, "care")[1])
    assert end == "error"
    assert "does not have the model or adapter" in cause


def test_checking_a_hung_server_gives_up(vllm, connect):
    engine = connect(vllm)
    engine._connection.patience = 0.1
    vllm.steer(deaf=True)
    with pytest.raises(ModelUnavailable, match="stopped responding"):
        engine.check()
