"""Pages of consultations, newest first, that cost the same however far back they lie."""

from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID

from django.db.models import QuerySet

from moral.models import Consultation

COUNT_LIMIT = 500
_MOMENT = "%Y%m%dT%H%M%S%f"


@dataclass(frozen=True)
class Page:
    """`newer` and `older` are the cursors of its neighbours, or empty where it has none."""

    rows: list[Consultation]
    newer: str
    older: str


def page_at(found: QuerySet[Consultation], place: str, size: int) -> Page:
    """The page at the cursor `place`. One that is garbled, or leads to nothing, gives the first."""
    try:
        direction, moment, pk = place.split("-")
        edge = Consultation(pk=UUID(pk), created_at=datetime.strptime(moment, _MOMENT).replace(tzinfo=UTC))
    except ValueError:
        direction = ""
    if direction == "older" and (rows := list(older_than(found, edge)[: size + 1])):
        return _page(rows[:size], has_newer=True, has_older=len(rows) > size)
    if direction == "newer" and len(rows := list(_newer_than(found, edge)[: size + 1])) > size:
        return _page(rows[:size][::-1], has_newer=True, has_older=True)
    rows = list(newest_first(found)[: size + 1])
    return _page(rows[:size], has_newer=False, has_older=len(rows) > size)


def bounded_count(found: QuerySet[Consultation], page: Page) -> int:
    """Exact up to COUNT_LIMIT, and one more than that for any greater number."""
    if not page.newer and not page.older:
        return len(page.rows)
    return found.order_by().values("created_at")[: COUNT_LIMIT + 1].count()


def count_in_words(count: int) -> str:
    return f"More than {COUNT_LIMIT}" if count > COUNT_LIMIT else str(count)


def newest_first(found: QuerySet[Consultation]) -> QuerySet[Consultation]:
    return found.order_by("-created_at", "-pk")


def older_than(found: QuerySet[Consultation], edge: Consultation) -> QuerySet[Consultation]:
    # Not an OR of the two columns, which could not start from a place in an index.
    at_most = found.filter(created_at__lte=edge.created_at)
    return newest_first(at_most.exclude(created_at=edge.created_at, pk__gte=edge.pk))


def _newer_than(found: QuerySet[Consultation], edge: Consultation) -> QuerySet[Consultation]:
    at_least = found.filter(created_at__gte=edge.created_at)
    return newest_first(at_least.exclude(created_at=edge.created_at, pk__lte=edge.pk)).reverse()


def _page(rows: list[Consultation], *, has_newer: bool, has_older: bool) -> Page:
    return Page(
        rows, cursor("newer", rows[0]) if has_newer else "", cursor("older", rows[-1]) if has_older else ""
    )


def cursor(direction: str, edge: Consultation) -> str:
    return f"{direction}-{edge.created_at.astimezone(UTC):{_MOMENT}}-{edge.pk.hex}"
