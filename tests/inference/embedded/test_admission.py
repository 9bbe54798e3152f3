from dataclasses import dataclass

from hypothesis import given, settings
from hypothesis import strategies as st

from inference.embedded.admission import LONG_ROWS_BUDGET, TOKEN_BUDGET, admit
from inference.embedded.architecture import MAX_CONTEXT
from inference.embedded.stage import LANES


@dataclass(eq=False)
class Row:
    capacity: int
    outputs: str = "one consultation"

    @property
    def is_long(self):
        return self.capacity > 700


@settings(derandomize=True)
@given(
    st.lists(
        st.tuples(st.integers(1, 700) | st.integers(1, MAX_CONTEXT), st.sampled_from("abc")), max_size=40
    )
)
def test_every_row_gets_its_turn_within_the_budget(rows):
    waiting, running = [Row(*one) for one in rows], []
    while waiting:
        running += admit(waiting, running)
        waiting = [row for row in waiting if row not in running]
        assert 0 < len(running) <= LANES
        assert sum(min(row.capacity, LONG_ROWS_BUDGET) for row in running) <= TOKEN_BUDGET
        running.pop(0)


def test_only_a_consultation_that_runs_alone_may_pass_the_sharing_budget():
    first, second = ([Row(500, name) for _ in range(7)] for name in "ab")
    assert admit(first + second, []) == first
    assert admit(second, first[:3]) == second[:2]
    assert admit(first[:1], second) == []


def test_a_usual_consultation_passes_long_rows_that_must_wait():
    long, usual = [Row(1200) for _ in range(14)], [Row(200) for _ in range(7)]
    assert admit(long + usual, []) == long[:3] + usual
