import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.errors import InvalidInput
from inference.events import ALL_VOICES, VOICES, Finished, Started, Wrote
from inference.foundations import FOUNDATION_KEYS
from inference.order import due
from inference.profile import Profile
from tests.scripted import CrowdedEngine, ScriptedEngine, scripted_council

TWO_VALUES = Profile({"loyalty": 5, "care": 3})
BASELINES = {"base", "value_prompted"}


def rounds(engine, profile):
    """The voices that start with no answer finishing in between."""
    started = [set()]
    for event in scripted_council(engine).consult("Should I?", profile, seed=1):
        if isinstance(event, Started):
            started[-1].add(event.voice)
        elif isinstance(event, Finished):
            started.append(set())
    return list(filter(None, started))


def test_on_a_crowded_engine_nothing_delays_the_primary_answer_but_the_agents_that_it_hears():
    rest = {"fairness", "authority", "sanctity", *BASELINES}
    assert rounds(CrowdedEngine(), TWO_VALUES) == [{"care", "loyalty"}, {"aggregate"}, rest]


def test_the_baselines_get_no_round_of_their_own():
    assert rounds(CrowdedEngine(), Profile.equal()) == [{*FOUNDATION_KEYS, *BASELINES}, {"aggregate"}]


def test_on_a_server_all_but_the_aggregator_start_at_once():
    assert rounds(ScriptedEngine(), TWO_VALUES) == [{*FOUNDATION_KEYS, *BASELINES}, {"aggregate"}]


def test_stopping_ends_the_voices_that_have_not_started():
    engine, cancel, ends = CrowdedEngine(), threading.Event(), {}
    engine.gate.clear()
    for event in scripted_council(engine).consult("Should I?", TWO_VALUES, seed=1, cancel=cancel):
        if isinstance(event, Wrote):
            cancel.set()
        elif isinstance(event, Finished):
            ends[event.voice] = event.status
    assert (ends, len(engine.requests)) == (dict.fromkeys(VOICES, "stopped"), 2)


@pytest.mark.parametrize("accepted", [0, 3])
def test_only_a_refusal_of_the_first_round_sinks_the_consultation(accepted):
    engine = CrowdedEngine()

    def submit(requests, outputs):
        if len(engine.requests) >= accepted:
            raise InvalidInput("Too long.")
        CrowdedEngine.submit(engine, requests, outputs)

    engine.submit = submit
    events = scripted_council(engine).consult("Should I?", TWO_VALUES, seed=1)
    if not accepted:
        with pytest.raises(InvalidInput):
            list(events)
        return
    ends = {one.voice: (one.status, one.note) for one in events if isinstance(one, Finished)}
    assert (ends["aggregate"], ends["base"]) == (("done", ""), ("failed", "Too long."))


@pytest.mark.parametrize("engine", [CrowdedEngine(), ScriptedEngine()])
def test_a_question_too_long_for_a_later_voice_is_refused_before_any_starts(engine):
    def require_fit(request):
        if " most: " in request.prompt.messages[-1][1]:
            raise InvalidInput("Too long.")

    engine.require_fit = require_fit
    with pytest.raises(InvalidInput):
        next(scripted_council(engine).consult("Should I?", TWO_VALUES, seed=1))
    assert engine.requests == []


@settings(derandomize=True)
@given(st.data(), *[st.sets(st.sampled_from(voices)) for voices in (ALL_VOICES, FOUNDATION_KEYS, ALL_VOICES)])
def test_every_voice_gets_its_turn_and_the_aggregator_only_after_those_it_hears(
    data, waiting, heard, yielding
):
    writing = set()
    while waiting or writing:
        starting = due(waiting, writing, heard, yielding)
        assert set(starting) <= waiting and (starting or writing)
        if "aggregate" in starting:
            assert starting == ["aggregate"] and not heard & (waiting | writing)
        waiting, writing = waiting - set(starting), writing | set(starting)
        if not starting:
            writing.remove(data.draw(st.sampled_from(sorted(writing))))
