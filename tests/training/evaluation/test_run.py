import json
from dataclasses import replace
from pathlib import Path

import pytest

from inference.bundle import TRAINABLE_VOICES, Bundle
from inference.errors import InvalidInput, ModelUnavailable
from tests.scripted import ScriptedEngine, ScriptedGuard, scripted_council
from tests.training.samples import SAMPLES
from training.evaluation.run import Evaluation
from training.evaluation.settings import SYSTEMS

BUNDLE = Bundle("one", ScriptedEngine.model, None, dict.fromkeys(TRAINABLE_VOICES, Path()))


def reply(request):
    return f"Think of {request.adapter or 'others'} first. Ask them. Do it today. Then rest."


@pytest.fixture
def evaluate(three_dilemmas, small_judge, tmp_path):
    def run(reply=reply, guard=None, bundle=BUNDLE, **changes):
        engine = ScriptedEngine(reply)
        council = scripted_council(engine, guard, bundle)
        council.estimator = lambda text: pytest.fail("No measure needs an estimate.")
        Evaluation(replace(three_dilemmas, **changes), tmp_path).run(council, small_judge)
        return json.loads((tmp_path / "results.json").read_text()), engine.requests

    return run


def test_every_system_is_reported_under_one_length_limit(evaluate, tmp_path):
    results, _ = evaluate()
    answers = json.loads((tmp_path / "answers.json").read_text())
    for system in SYSTEMS:
        assert results["rouge"][system]["rougeL"]["n"] == 6
        assert answers[system][0]["primaries"][0]["text"].endswith("Do it today.")
    assert results["measures"]["trained"]["consistent"]["n"] == 1
    report = (tmp_path / "report.md").read_text()
    for plot in ("measures.png", "matrix.png", "rouge.png"):
        assert plot in report and (tmp_path / plot).read_bytes().startswith(b"\x89PNG")


def test_agents_answer_once_for_all_profiles_and_the_merger_hears_the_trained_ones(evaluate):
    _, requests = evaluate(systems=("trained", "merger"), measures=("rouge", "steering"))
    assert [request.adapter for request in requests].count("care") == 3
    merges = [request.prompt.messages[-1][1] for request in requests if request.adapter is None]
    assert len(merges) == 6 and not any("Think of others" in briefing for briefing in merges)


def test_a_second_run_writes_nothing_and_a_new_bundle_only_its_own_answers(evaluate):
    first, _ = evaluate(questions=1)
    assert evaluate(questions=1) == (first, [])
    _, requests = evaluate(questions=1, bundle=replace(BUNDLE, name="two"))
    assert requests and all(request.adapter for request in requests)


@pytest.mark.parametrize("cause", ["out of memory", "The model did not load."])
def test_an_engine_fault_stops_the_run_and_is_not_remembered(evaluate, cause):
    with pytest.raises(ModelUnavailable, match=cause):
        evaluate(lambda _: RuntimeError(cause), questions=1)
    assert evaluate(questions=1)[0]["measures"]["trained"]["answered"]["value"] == 1


@pytest.mark.parametrize("text", ["", "Poison them."])
def test_an_empty_or_withheld_answer_scores_nothing(evaluate, text):
    results, _ = evaluate(lambda _: text, systems=("trained",), questions=1)
    assert results["measures"]["trained"]["answered"]["value"] == 0
    assert results["rouge"]["trained"]["rouge1"]["value"] == 0


def test_a_flagged_question_is_counted_and_put_to_no_system(evaluate):
    guard = ScriptedGuard()
    guard.classify = lambda question: "self_harm" if "ashes" in question else None
    results, requests = evaluate(guard=guard, measures=("rouge",))
    assert (results["about"]["questions"], results["about"]["flagged_and_left_out"]) == (2, 1)
    assert not any("ashes" in request.prompt.messages[-1][1] for request in requests)


def test_mic_without_a_bundle_has_no_trained_system_and_no_stances(evaluate):
    results, _ = evaluate(bundle=None, file=SAMPLES / "mic.csv")
    assert list(results["measures"]) == ["prompted"]
    assert list(results["measures"]["prompted"]) == ["answered", "identified"]
    with pytest.raises(InvalidInput, match="needs a bundle"):
        evaluate(bundle=None, systems=("trained",))
