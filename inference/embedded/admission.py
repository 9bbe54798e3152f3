"""Which waiting rows may join the batch."""

from collections.abc import Collection, Iterable

from inference.embedded.row import Row
from inference.embedded.stage import LANES

TOKEN_BUDGET = 6400  # about 1 GB of keys and values on the default model
LONG_ROWS_BUDGET = 4600  # the rest is kept for usual questions
SHARING_BUDGET = 2600  # for usual rows of several consultations, which keeps a crowd within 4 GB


def admit(waiting: Collection[Row], running: Collection[Row]) -> list[Row]:
    """In order of arrival, except that usual rows pass long ones whose share is used up."""
    batch, long_rows_held = list(running), False
    for row in waiting:
        if row.is_long:
            long_rows = [other for other in (*batch, row) if other.is_long]
            long_rows_held = long_rows_held or _cost(long_rows) > LONG_ROWS_BUDGET
            if long_rows_held:
                continue
        if len(batch) == LANES or _cost([*batch, row]) > TOKEN_BUDGET or _crowds(row, batch):
            break
        batch.append(row)
    return batch[len(running) :]


def _crowds(row: Row, batch: list[Row]) -> bool:
    usual = [other for other in (*batch, row) if not other.is_long]
    return not row.is_long and len({one.outputs for one in usual}) > 1 and _cost(usual) > SHARING_BUDGET


def _cost(rows: Iterable[Row]) -> int:
    # Capped, so that a row larger than the long rows' share can still run as the only long one.
    return sum(min(row.capacity, LONG_ROWS_BUDGET) for row in rows)
