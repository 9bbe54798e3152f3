import pytest

from inference.errors import InvalidInput
from inference.profile import Profile
from inference.prompts import heard_foundations
from inference.question import MAX_QUESTION_CHARS, clean_question


def test_an_unnamed_foundation_weighs_nothing():
    weights = Profile.parse(" Care=5, fairness = 2.5,").weights
    assert weights == {"care": 5, "fairness": 2.5, "loyalty": 0, "authority": 0, "sanctity": 0}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("care=0", "at least one"),
        ("care=6", "from 0 to 5"),
        ("care=nan", "from 0 to 5"),
        ("liberty=2", "not a foundation"),
        ("care", "Cannot read"),
        ("care=1,care=2", "twice"),
    ],
)
def test_a_bad_profile_is_refused_with_its_cause(text, message):
    with pytest.raises(InvalidInput, match=message):
        Profile.parse(text)


@pytest.mark.parametrize(
    ("text", "heard"),
    [
        ("sanctity=1", ["sanctity"]),
        ("care=1,fairness=2,loyalty=5", ["loyalty", "fairness"]),
        ("care=3,fairness=4,loyalty=5,authority=2", ["loyalty", "fairness", "care"]),
    ],
)
def test_the_top_two_weights_and_every_strong_one_are_heard(text, heard):
    assert heard_foundations(Profile.parse(text)) == heard


def test_a_question_loses_only_what_cannot_be_stored():
    assert clean_question(" Why\x00?\r\nNow\t\ud800 ") == "Why?\nNow"


@pytest.mark.parametrize(
    ("text", "message"), [(" \u200b\n", "Write"), ("a" * (MAX_QUESTION_CHARS + 1), "4,000")]
)
def test_an_empty_or_long_question_is_refused(text, message):
    with pytest.raises(InvalidInput, match=message):
        clean_question(text)
