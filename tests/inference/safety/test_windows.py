from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.safety.recipe import SAFETY
from inference.safety.windows import WINDOW_TOKENS, Windows


@pytest.fixture(scope="module")
def windows():
    return Windows(SAFETY.fetch())


def holds(window, tokens):
    return any(window[start : start + len(tokens)] == tokens for start in range(len(window)))


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 26), min_size=2, max_size=20))
def test_neighbouring_sentences_are_read_together(windows, lengths):
    sentences = [f"Item {number}{' and' * length} end." for number, length in enumerate(lengths)]
    found = windows(" ".join(sentences))
    assert all(len(window) <= WINDOW_TOKENS for window in found)
    for pair in pairwise(sentences):
        assert any(holds(window, windows.tokens(" ".join(pair))) for window in found)


def test_an_endless_sentence_is_read_to_its_end(windows):
    text = " ".join(f"word{number}" for number in range(300))
    found = windows(text)
    assert all(len(window) <= WINDOW_TOKENS for window in found)
    assert all(any(holds(one, list(pair)) for one in found) for pair in pairwise(windows.tokens(text)))


def test_a_short_question_is_one_window_in_any_case(windows):
    assert windows("I DON’T KNOW.\nHELP ME.") == [windows.tokens("i don't know. help me.")]
