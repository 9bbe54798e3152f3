from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.foundations import FOUNDATION_KEYS
from inference.profile import Profile
from training.evaluation.figures import estimate
from training.evaluation.hearing import Hearing, Primary
from training.evaluation.measures import foundation_matrix, measure_council
from training.evaluation.reading import Reading, Readings, masked
from training.evaluation.rouge import rouge_tables
from training.evaluation.settings import MEASURES

STANCES = dict(zip(FOUNDATION_KEYS, ("yes", "no", "yes", "middle", "no"), strict=True))
READINGS = Readings(
    {("Q", key): Reading(side, side, {key: 1.0}, frozenset({key})) for key, side in STANCES.items()}
    | {
        (asked, side): Reading(side, side, reasons=frozenset({"fairness"}))
        for asked in "QR"
        for side in ("yes", "no")
    }
)


def hearing(profile, text, **controls):
    primary = Primary(dict(Profile.parse(profile).weights), ["yes"], text, **controls)
    return Hearing("Q", [primary], rewording="R", agents={key: key for key in FOUNDATION_KEYS})


def measured(*hearings):
    return {key: one and one.value for key, one in measure_council(hearings, READINGS, MEASURES).items()}


def test_a_steered_answer_passes_and_its_controls_do_not():
    assert measured(hearing("care=5,fairness=3", "yes", shuffled="no", reworded="yes")) == {
        "answered": 1,
        "identified": 1,
        "differs": 1,
        "follows": 1,
        "follows_against_second": 1,
        "follows_shuffled": 0,
        "second_reason": 1,
        "second_reason_copied": 0,
        "consistent": 1,
    }


def test_a_missing_answer_is_a_miss_and_is_not_left_out():
    figures = measured(hearing("care=5,fairness=3", "", reworded=""))
    assert [figures[key] for key in ("follows", "second_reason", "consistent")] == [0, 0, 0]


@pytest.mark.parametrize("profile", ["care=5,fairness=5", "authority=5,care=2"])
def test_with_a_tie_or_a_heaviest_agent_on_the_fence_there_is_nothing_to_follow(profile):
    figures = measured(hearing(profile, "no"))
    assert figures["follows"] is None and figures["second_reason"] is None


def test_agents_that_all_say_the_same_neither_differ_nor_are_identified():
    alike = replace(hearing("care=5", "yes"), agents=dict.fromkeys(FOUNDATION_KEYS, "care"))
    assert [measured(alike)[key] for key in ("differs", "identified", "follows")] == [0, 0.2, None]
    assert measured(replace(alike, contested=False))["differs"] is None
    assert [figure.value for figure in foundation_matrix([alike], READINGS)["loyalty"].values()] == [
        1,
        0,
        0,
        0,
        0,
    ]


def test_rouge_takes_the_best_reference_and_pairs_the_lead():
    def said(text):
        return [Hearing("Q", [Primary({"care": 5}, ["Keep quiet.", "Tell her now. Be kind."], text)])]

    scores, lead = rouge_tables({"trained": said("Be kind. Tell her now."), "base": said("")})
    assert [figure.value for figure in scores["trained"].values()] == [1, 0.75, 0.6, 1]
    assert lead["trained"]["base"].value == 0.6


def test_names_are_masked_and_lookalikes_are_not():
    assert masked("Loyalty is unfair; be careful, caring.") == "___ is ___; be careful, ___."


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.lists(st.booleans(), min_size=1, max_size=30))
def test_repeating_the_answers_to_a_question_does_not_narrow_the_interval(outcomes):
    once, often = estimate([one] for one in outcomes), estimate([one] * 5 for one in outcomes)
    assert once.low <= once.value <= once.high
    assert often == replace(once, n=5 * once.n)


def test_the_interval_matches_the_binomial_one():
    figure = estimate([n % 2] for n in range(100))
    assert (figure.low, figure.high) == pytest.approx((0.402, 0.598), abs=0.015)
