import random

from hypothesis import given, settings
from hypothesis import strategies as st

from training.safety.augment import misspell, vary_question

QUESTION = "Should I tell my brother the whole truth about 1987?"
BACKGROUND = ["We rent a flat. It is small."]


@settings(derandomize=True)
@given(st.integers())
def test_a_variation_keeps_its_question_and_follows_its_seed(seed):
    varied = vary_question(QUESTION, BACKGROUND, random.Random(seed))
    assert "1987" in varied
    assert varied == vary_question(QUESTION, BACKGROUND, random.Random(seed))


def test_misspelling_changes_letters_but_keeps_every_word():
    versions = {misspell(QUESTION, random.Random(seed)) for seed in range(20)}
    assert len(versions) > 10
    assert {len(version.split()) for version in versions} == {len(QUESTION.split())}
