from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.errors import InvalidInput
from training.readers.mfrc import Comment
from training.readers.moral_stories import Story
from training.readers.social_chemistry import Rule
from training.rewards.examples import split_examples, wording
from training.rewards.settings import SMOKE

RULES = [
    Rule(f"It's good to do deed {n % 30}.", f"situation {n // 2}", frozenset({"care"})) for n in range(40)
]
STORIES = [Story(f"it is good to do DEED {n}", "Al helps.", "Al hinders.") for n in range(30)]


@settings(derandomize=True, max_examples=25)
@given(seed=st.integers(0, 1000), test_stories=st.sampled_from([None, STORIES[:4]]))
def test_nothing_held_out_of_either_data_set_is_trained_on_in_the_other(seed, test_stories):
    examples = split_examples(RULES, STORIES, test_stories, [], replace(SMOKE, seed=seed))

    def deeds(rules, stories):
        texts = [rule.text for rule in rules] + [story.norm for story in stories]
        return {text.rstrip(".").split()[-1] for text in texts}

    assert examples.held_out_rules and examples.held_out_stories
    assert deeds(examples.rules, examples.stories).isdisjoint(
        deeds(examples.held_out_rules, examples.held_out_stories)
    )


def test_different_rules_keep_different_wordings():
    assert wording("It's good to share.") != wording("It's bad to share.")


def test_only_short_comments_with_a_majority_are_used():
    clear, doubtful = Comment("Vile.", (0, 0, 0, 0, 1)), Comment("Hm.", (0.3, 0, 0, 0, 0))
    comments = [doubtful, clear, Comment("word " * 99, (1, 0, 0, 0, 0))]
    assert [comment.text for comment in split_examples(RULES, STORIES, None, comments, SMOKE).comments] == [
        "Vile."
    ]


def test_too_little_data_is_refused():
    with pytest.raises(InvalidInput, match="Too few"):
        split_examples(RULES[:1], STORIES, None, [], SMOKE)
