from datetime import UTC, datetime, timedelta
from uuid import UUID

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from moral.models import Consultation
from moral.paging import page_at
from tests.moral.records import add

START = datetime(2026, 1, 1, tzinfo=UTC)


@settings(derandomize=True, deadline=None, max_examples=30, suppress_health_check=list(HealthCheck))
@given(ages=st.lists(st.integers(0, 3), max_size=12), size=st.integers(1, 4))
def test_pages_hold_each_consultation_once_in_both_directions_even_at_equal_times(owner, ages, size):
    Consultation.objects.all().delete()
    rows = Consultation.objects.bulk_create(
        Consultation(
            pk=UUID(int=number), user=owner, weights={}, created_at=START - timedelta(microseconds=age)
        )
        for number, age in enumerate(ages)
    )
    pages = [page_at(Consultation.objects.all(), "", size)]
    while pages[-1].older:
        pages.append(page_at(Consultation.objects.all(), pages[-1].older, size))
    newest_first = sorted(rows, key=lambda row: (row.created_at, row.pk), reverse=True)
    assert [row for page in pages for row in page.rows] == newest_first
    assert [page_at(Consultation.objects.all(), page.newer, size) for page in pages[1:]] == pages[:-1]


@pytest.mark.parametrize("place", ["2", "older--", "older-1-\0", f"older-00010101T000000000000-{'0' * 32}"])
def test_a_cursor_that_leads_nowhere_gives_the_first_page(owner, place):
    only = add(owner)
    assert page_at(Consultation.objects.all(), place, 5).rows == [only]
