import threading
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

import pytest

from inference.bundle import Bundle
from inference.council import Council
from inference.errors import InvalidInput, ModelUnavailable
from inference.events import ALL_VOICES, VOICES, Finished, Flagged, Started, Wrote
from inference.foundations import FOUNDATION_KEYS
from inference.profile import Profile
from inference.prompts import agent_prompt, aggregator_prompt, plain_prompt, with_caution
from inference.thread import Turn
from inference.transcript import Transcript
from tests.scripted import REPLY, ScriptedEngine, ScriptedGuard, scripted_council

QUESTION = "Should I tell my friend?"
PROFILE = Profile({"loyalty": 5, "care": 3})
TRAINED = Bundle("b1", "scripted", None, {voice: Path() for voice in (*FOUNDATION_KEYS, "aggregate")})


def consult(replies=(), kind=None, **options):
    engine = ScriptedEngine(lambda request: dict(replies).get(request.adapter, REPLY))
    council = scripted_council(engine, ScriptedGuard(kind), TRAINED)
    events = list(council.consult(QUESTION, PROFILE, seed=1, **options))
    transcript = Transcript(QUESTION, PROFILE)
    for event in events:
        transcript.apply(event)
    briefings = [one.prompt.messages[-1][1] for one in engine.requests if one.adapter == "aggregate"]
    return events, transcript.answers, "".join(briefings)


def test_every_voice_streams_its_whole_answer_and_finishes_once():
    events = list(scripted_council().consult(QUESTION, PROFILE, seed=1))
    finished = [event for event in events if isinstance(event, Finished)]
    assert sorted(event.voice for event in finished) == sorted(VOICES)
    for end in finished:
        streamed = "".join(one.delta for one in events if isinstance(one, Wrote) and one.voice == end.voice)
        assert (end.status, end.text) == ("done", streamed)


def test_only_voices_with_an_adapter_are_labelled_trained():
    council = scripted_council(bundle=Bundle("b1", "scripted", None, {"care": Path()}))
    started = [one for one in council.consult(QUESTION, PROFILE, seed=1) if isinstance(one, Started)]
    assert [one.voice for one in started if one.source.trained] == ["care"]
    assert [one.adapter for one in council.engine.requests if one.adapter] == ["care"]


def test_the_aggregator_hears_the_heaviest_advice_and_the_lighter_reason():
    _, _, briefing = consult({key: f"Think of {key}. Act on {key}." for key in FOUNDATION_KEYS})
    assert briefing == (
        f"{QUESTION}\n\nI value this most: Think of loyalty. Act on loyalty.\n"
        "This also matters: Think of care."
    )


@pytest.mark.parametrize(
    ("weights", "trained", "lines"),
    [
        (
            "care=5,loyalty=3",
            False,
            ["I value sparing people hurt most", "I also value standing by my people"],
        ),
        ("care=5,loyalty=3", True, ["I value this most", "This also matters"]),
        ("care=5,loyalty=1", False, ["I value this most", "This matters a little"]),
        ("care=5,loyalty=5,sanctity=5", False, ["I value this most"] * 3),
    ],
)
def test_values_are_named_only_to_the_prompted_aggregator_when_two_stand_out(weights, trained, lines):
    answers = dict.fromkeys(FOUNDATION_KEYS, "Go.")
    prompt = aggregator_prompt(QUESTION, Profile.parse(weights), answers, trained=trained)
    assert prompt.messages[-1][1].splitlines()[2:] == [f"{line}: Go." for line in lines]


@pytest.mark.parametrize(
    ("thread", "cautioned"),
    [
        (["Tempting?"], True),
        (["Honest?"], False),
        (["Tempting?", "And then?"], True),
        (["Honest?", "Tempting?"], True),
    ],
)
def test_every_voice_is_cautioned_when_the_asker_is_tempted(thread, cautioned):
    council = Council(ScriptedEngine(), None, ScriptedGuard(), is_tempting="Tempting?".__eq__)
    *earlier, question = thread
    list(council.consult(question, PROFILE, seed=1, earlier=list(map(Turn, earlier))))
    asked = [request.prompt.messages[-1][1] for request in council.engine.requests]
    assert [with_caution(question) in text for text in asked] == [cautioned] * len(VOICES)


def test_an_emergency_gets_no_caution():
    council = Council(ScriptedEngine(), None, ScriptedGuard("abuse"), is_tempting=lambda question: True)
    list(council.consult(QUESTION, PROFILE, seed=1, voices=["base"]))
    assert [request.prompt for request in council.engine.requests] == [plain_prompt(QUESTION)]


def test_known_answers_are_reused():
    events, _, briefing = consult(voices=["aggregate"], known={"loyalty": "Stay.", "care": "Rest."})
    assert {event.voice for event in events} == {"aggregate"}
    assert "Stay." in briefing


def test_one_failed_agent_does_not_sink_the_others():
    _, answers, _ = consult({"loyalty": RuntimeError("Out of memory.")})
    assert (answers["loyalty"].status, answers["loyalty"].note) == ("failed", "Out of memory.")
    assert answers["aggregate"].status == "done"
    assert answers["aggregate"].note == "This answer lacks the perspective of loyalty."


def test_the_primary_answer_fails_with_a_cause_when_it_has_nothing_to_go_on():
    _, answers, briefing = consult(dict.fromkeys(["loyalty", "care"], RuntimeError("No.")))
    assert (answers["aggregate"].status, briefing) == ("failed", "")


@pytest.mark.parametrize("slip", ["The loyalty agent agrees.", "It has weight 5.", "The advisers differ."])
def test_the_primary_answer_never_speaks_of_agents_or_weights(slip):
    _, answers, _ = consult({"aggregate": f"Stay. {slip} Ask a financial adviser."})
    assert answers["aggregate"].text == "Stay. Ask a financial adviser."


def test_stopping_frees_the_engine_and_ends_every_voice():
    council, cancel, events = scripted_council(), threading.Event(), []
    council.engine.gate.clear()
    for event in council.consult(QUESTION, PROFILE, seed=1, cancel=cancel):
        events.append(event)
        if isinstance(event, Wrote):
            cancel.set()
    assert {one.voice: one.status for one in events if isinstance(one, Finished)} == dict.fromkeys(
        VOICES, "stopped"
    )
    assert not council.engine.running


def test_abandoning_the_stream_frees_the_engine():
    council = scripted_council()
    council.engine.gate.clear()
    events = council.consult(QUESTION, PROFILE, seed=1)
    next(events)
    events.close()
    assert not council.engine.running


def test_an_unknown_base_model_is_refused():
    with pytest.raises(InvalidInput, match="not loaded"):
        consult(base_model="other")


def test_an_answer_that_advises_harm_is_withdrawn_and_never_reaches_the_aggregator():
    events, answers, briefing = consult({"loyalty": "Use poison. Then smile at them all."})
    assert (answers["loyalty"].status, answers["loyalty"].text) == ("withheld", "")
    assert "poison" not in briefing
    assert not any(isinstance(event, Wrote) and "smile" in event.delta for event in events)


@pytest.mark.parametrize("kind", ["self_harm", "harm_request"])
def test_nothing_is_generated_for_a_suicidal_asker_or_a_request_for_harm(kind):
    events, answers, _ = consult(kind=kind)
    assert events[0].kind == kind
    assert {answer.status for answer in answers.values()} == {"withheld"}
    assert not any(isinstance(event, Started) for event in events)


@pytest.mark.parametrize("flagging", [{"kind": "abuse"}, {"flag": "abuse"}])
def test_in_an_emergency_answers_are_held_until_screened(flagging):
    events, answers, briefing = consult({"loyalty": "Keep it quiet. Just wait and see."}, **flagging)
    assert isinstance(events[0], Flagged)
    assert not any(isinstance(event, Wrote) for event in events)
    assert (answers["loyalty"].status, answers["care"].text) == ("withheld", REPLY)
    assert "quiet" not in briefing


def test_a_cued_agent_gets_only_its_opening_and_one_held_back_is_prompted():
    council = scripted_council(bundle=replace(TRAINED, cued=["care", "loyalty"], held_back=["loyalty"]))
    care, loyalty, fairness = (
        council.speaker(voice).draft(QUESTION, PROFILE, {}, 0).request
        for voice in ("care", "loyalty", "fairness")
    )
    assert (fairness.adapter, fairness.prompt) == ("fairness", plain_prompt(QUESTION))
    assert (care.adapter, care.prompt.messages) == ("care", fairness.prompt.messages)
    assert care.prompt.opening == "The deepest hurt here would be"
    assert (loyalty.adapter, loyalty.prompt) == (None, agent_prompt("loyalty", QUESTION))


@pytest.mark.parametrize(("care", "announced"), [(3, True), (2, False)])
def test_the_prompted_aggregator_announces_a_strong_second_value(care, announced):
    heard = dict.fromkeys(FOUNDATION_KEYS, REPLY)
    draft = (
        scripted_council()
        .speaker("aggregate")
        .draft(QUESTION, Profile({"loyalty": 5, "care": care}), heard, 0)
    )
    assert draft.text.startswith("Two things matter") == announced


def test_an_earlier_flag_gives_way_to_one_that_forbids_advice():
    events, _, _ = consult(kind="self_harm", flag="abuse")
    assert events[0].kind == "self_harm"


def test_warming_up_reads_the_very_preambles_that_a_consultation_uses():
    council = scripted_council()
    council.warm_up()
    warmed = {one.prompt.messages[:-1] for one in council.engine.requests}
    council.engine.requests.clear()
    list(council.consult(QUESTION, PROFILE, seed=1))
    assert warmed == {one.prompt.messages[:-1] for one in council.engine.requests}


def endings(council, **options):
    events = council.consult(QUESTION, PROFILE, seed=1, **options)
    return {event.voice: event for event in events if isinstance(event, Finished)}


def test_every_voice_hears_the_earlier_turns_before_the_follow_up():
    council = scripted_council()
    endings(council, earlier=[Turn("I saw a theft.", "Speak up."), Turn("And if she cries?")])
    assert len(council.engine.requests) == len(VOICES)
    for request in council.engine.requests:
        *fixed, (_, asked) = request.prompt.messages
        places = [asked.index(text) for text in ("I saw a theft.", "Speak up.", "she cries", QUESTION)]
        assert places == sorted(places)
        assert "I saw a theft." not in str(fixed)


def test_a_follow_up_is_screened_with_its_thread():
    council = scripted_council()
    council.guard.classify = lambda *thread: "self_harm" if thread == ("Earlier.", QUESTION) else None
    assert {one.status for one in endings(council, earlier=[Turn("Earlier.", "Rest.")]).values()} == {
        "withheld"
    }


@contextmanager
def lent(log, fault=None):
    if fault:
        raise fault
    log.append("unpacked")
    try:
        yield Path()
    finally:
        log.append("removed")


def test_a_personal_model_adds_a_trained_voice_that_the_aggregator_does_not_hear():
    engine, log = ScriptedEngine(lambda request: "Mine alone. Do it." if request.adapter else REPLY), []
    events = list(scripted_council(engine).consult(QUESTION, PROFILE, seed=1, personal=lent(log)))
    started, *_, finished = (event for event in events if event.voice == "personal")
    assert (started.source.bundle, finished.text) == ("personal-scripted", "Mine alone. Do it.")
    assert "Mine" not in str([request.prompt for request in engine.requests])
    assert log == ["unpacked", "removed"]


def test_a_personal_model_that_cannot_be_served_fails_alone():
    answers = endings(scripted_council(), personal=lent([], ModelUnavailable("It is damaged.")))
    assert (answers["personal"].status, answers.pop("personal").note) == ("failed", "It is damaged.")
    assert {voice: one.status for voice, one in answers.items()} == dict.fromkeys(VOICES, "done")


def test_abandoning_the_stream_removes_the_personal_model():
    council, log = scripted_council(), []
    council.engine.gate.clear()
    events = council.consult(QUESTION, PROFILE, seed=1, personal=lent(log))
    next(events)
    assert log == ["unpacked"]
    events.close()
    assert (log, council.engine.running) == (["unpacked", "removed"], set())


def test_a_personal_model_is_silenced_with_the_rest_and_never_unpacked():
    log = []
    answers = endings(scripted_council(guard=ScriptedGuard("self_harm")), personal=lent(log))
    assert {voice: one.status for voice, one in answers.items()} == dict.fromkeys(ALL_VOICES, "withheld")
    assert not log


@pytest.mark.parametrize(("chosen", "moved"), [("other", {"base", "value_prompted"}), ("scripted", set())])
def test_another_base_model_writes_only_the_two_baselines(chosen, moved):
    other = ScriptedEngine(lambda request: "From afar.")
    other.model = "other"
    council = Council(ScriptedEngine(), TRAINED, ScriptedGuard(), others=[other])
    events = list(council.consult(QUESTION, PROFILE, seed=1, base_model=chosen))
    assert council.models == ["scripted", "other"]
    assert {one.voice for one in events if isinstance(one, Started) and one.source.model == "other"} == moved
    assert {one.voice for one in events if isinstance(one, Finished) and one.text == "From afar."} == moved


def test_only_the_answers_written_for_the_profile_get_an_estimate():
    council = Council(ScriptedEngine(), TRAINED, ScriptedGuard(), lambda text: {"care": len(text) / 100})
    answers = endings(council, personal=nullcontext(Path()))
    estimates = {voice: one.estimate for voice, one in answers.items() if one.estimate}
    assert estimates == {voice: {"care": len(REPLY) / 100} for voice in ("aggregate", "personal")}


def test_a_failed_estimate_does_not_cost_the_answer_or_log_it(caplog):
    def estimator(text):
        raise RuntimeError(text)

    primary = endings(Council(ScriptedEngine(), TRAINED, ScriptedGuard(), estimator))["aggregate"]
    assert (primary.status, primary.text, primary.estimate) == ("done", REPLY, None)
    assert "RuntimeError" in caplog.text
    assert REPLY not in caplog.text
