from hypothesis import given, settings
from hypothesis import strategies as st

from inference.embedded.guessing import BREAK, guess


def test_the_longest_earlier_run_wins_over_a_later_short_one():
    assert guess([1, 2, 3, 7, 8, 9, 2, 3, 5, 1, 2, 3], 2) == [7, 8]


def test_nothing_is_guessed_after_a_new_token():
    assert guess([1, 2, 1, 2, 3], 9) == []


@settings(derandomize=True)
@given(st.lists(st.integers(0, 3), min_size=1, max_size=30), st.integers(0, 6))
def test_a_guess_keeps_to_its_limit_and_once_followed_the_last_token(tokens, limit):
    guessed = guess(tokens, limit)
    run = [tokens[-1], *guessed]
    assert len(guessed) <= limit
    assert any(tokens[at : at + len(run)] == run for at in range(len(tokens)))


def test_a_guess_stops_at_the_end_of_a_stock_phrase():
    assert guess([1, 2, 3, 4, BREAK, 1, 5, BREAK, 9, 1, 2, 3], 9) == [4]
