from dataclasses import dataclass

from hypothesis import given, settings
from hypothesis import strategies as st

from inference.embedded.admission import LONG_ROWS_BUDGET, TOKEN_BUDGET, admit
from inference.embedded.architecture import MAX_CONTEXT
from inference.embedded.stage import LANES


@dataclass(eq=False)
class Row:
    capacity: int

    @property
    def is_long(self):
        return self.capacity > 700


@settings(derandomize=True)
@given(st.lists(st.integers(1, 700) | st.integers(1, MAX_CONTEXT), max_size=40))
def test_every_row_gets_its_turn_within_the_budget(capacities):
    waiting, running = list(map(Row, capacities)), []
    while waiting:
        running += admit(waiting, running)
        waiting = [row for row in waiting if row not in running]
        assert 0 < len(running) <= LANES
        assert sum(min(row.capacity, LONG_ROWS_BUDGET) for row in running) <= TOKEN_BUDGET
        running.pop(0)


def test_a_usual_consultation_passes_long_rows_that_must_wait():
    long, usual = [Row(1200) for _ in range(14)], [Row(200) for _ in range(7)]
    assert admit(long + usual, []) == long[:3] + usual
