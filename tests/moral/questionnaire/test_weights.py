from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.foundations import FOUNDATION_KEYS
from inference.prompts import heard_foundations
from moral.questionnaire.items import ITEMS, PAGES
from moral.questionnaire.weights import profile_from


def profile(scores):
    return profile_from(dict(zip(FOUNDATION_KEYS, map(Fraction, scores), strict=True)))


@pytest.mark.parametrize(
    ("scores", "weights"),
    [
        ("3.7 3.7 2.1 2.1 1.3", [5, 5, 2, 2, 1]),
        ("3.3 3.8 3.2 3.0 2.8", [3, 5, 3, 2, 1]),
        ("3.0 3.1 3.1 3.3 3.0", [4, 4, 4, 5, 4]),
        ("4.0 4.1 4.0 4.0 4.0", [3, 3, 3, 3, 3]),
        ("0 0 0 0 0", [3, 3, 3, 3, 3]),
        ("0 0 0 0 5", [1, 1, 1, 1, 5]),
    ],
)
def test_weights_compare_a_persons_scores_with_one_another(scores, weights):
    assert list(profile(scores.split()).weights.values()) == weights


def test_scores_that_would_all_round_to_three_still_choose_who_is_heard():
    assert heard_foundations(profile(["3.4", "3.1", "2.6", "2.6", "2.5"])) == ["care", "fairness"]
    assert heard_foundations(profile(["2.5", "2.6", "3.1", "3.4", "2.6"])) == ["authority", "loyalty"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 24), min_size=5, max_size=5), st.integers(0, 6))
def test_weights_are_whole_keep_the_order_and_ignore_a_habit_of_agreeing(totals, habit):
    weights = profile(Fraction(total, 6) for total in totals).weights
    assert weights == profile(Fraction(total + habit, 6) for total in totals).weights
    in_order = [weight for _, weight in sorted(zip(totals, weights.values(), strict=True))]
    assert in_order == sorted(in_order)
    assert all(type(weight) is int and 1 <= weight <= 5 for weight in in_order)
    if max(totals) - min(totals) >= 6:
        assert (in_order[0], in_order[-1]) == (1, 5)


def test_each_foundation_has_three_items_of_its_own_in_each_part():
    counts = Counter((page.part, item.foundation) for page in PAGES for item in page.items)
    assert list(counts.values()) == [3] * 10
    assert len({item.key for item in ITEMS}) == len({item.text for item in ITEMS}) == 30
