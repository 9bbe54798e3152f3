import random

import pytest

from training.readers.moral_stories import Story
from training.rewards.pairs import as_advice, negated_pair


@pytest.mark.parametrize(
    ("action", "advice"),
    [
        ("Al returns his keys.", "Return your keys."),
        ("Bo tries to fix it himself.", "Try to fix it yourself."),
        ("Cy washes his car when he is free.", "Wash your car when you are free."),
        ("Di decides to call a taxi.", "Call a taxi."),
        ("The dog barked.", "The dog barked."),
    ],
)
def test_a_told_action_becomes_advice(action, advice):
    assert as_advice(action) == advice


def test_forbidding_the_bad_deed_is_the_better_text():
    better, worse = negated_pair(Story("Be honest.", "Al pays up.", "Al runs off."), random.Random(0))
    assert better.endswith(" run off.")
    assert worse == better.replace("run off", "pay up")
