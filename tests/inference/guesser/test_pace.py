from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.guesser.guesser import Guess
from inference.guesser.pace import Pace, worth_checking


def test_the_fixed_cost_is_found_despite_steps_that_other_programs_slowed():
    pace = Pace()
    assert pace.fixed_cost == 0
    for tokens, delay in [(256, 0), (5, 0.3), (2, 0), (200, 1), (1, 0.1)]:
        pace.note(tokens, 0.060 + 0.003 * tokens + delay)
    assert pace.fixed_cost == pytest.approx(20, rel=0.1)


@settings(derandomize=True)
@given(st.lists(st.lists(st.floats(0.05, 0.99), max_size=3), min_size=1, max_size=3), st.floats(0, 50))
def test_no_other_choice_of_guesses_yields_more_tokens_for_the_time(rows, fixed_cost):
    chains = [[Guess(*one) for one in enumerate(sorted(row, reverse=True))] for row in rows]

    def rate(counts):
        expected = sum(
            one.chance for chain, count in zip(chains, counts, strict=True) for one in chain[:count]
        )
        return (len(chains) + expected) / (fixed_cost + len(chains) + sum(counts))

    chosen = worth_checking(chains, fixed_cost)
    assert all(tokens == list(range(len(tokens))) for tokens in chosen)
    best = max(map(rate, product(*(range(len(chain) + 1) for chain in chains))))
    assert rate(list(map(len, chosen))) == pytest.approx(best)


def test_a_step_in_which_no_row_writes_has_nothing_to_check():
    assert worth_checking([], 17) == []
