"""A page makes as many queries for a long history as for a short one, and none counts it all."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from inference.profile import Profile
from tests.moral.records import add

LIST = "/admin/moral/consultation/"


def grow(user, first, times):
    rated = {"estimate": Profile.equal().weights, "rating": {"engagement": 3}}
    for _ in range(times):
        add(user, follows=first, flag="abuse", **rated)
        add(user, original=first, state="failed", **rated)


def queries(user, address):
    with CaptureQueriesContext(connection) as made:
        assert user.client.get(address).status_code == 200
    return [query["sql"] for query in made]


def test_the_number_of_queries_does_not_grow_with_the_history(superuser, make_user):
    first = add(superuser)
    addresses = [
        *("/history/", "/history/?q=stay", LIST, f"{LIST}?q=stay", f"{LIST}?q=root", f"{LIST}?flag=abuse"),
        *(f"{LIST}{first.pk}/change/", f"{LIST}dashboard/", "/admin/", "/admin/moral/accessrecord/"),
        *("/admin/auth/user/", f"/admin/auth/user/{superuser.pk}/delete/"),
    ]
    grow(superuser, first, 51)
    for address in addresses:
        queries(superuser, address)  # Fills Django's own caches.
    short = {address: len(queries(superuser, address)) for address in addresses}
    grow(superuser, first, 10)
    for number in range(5):
        grow(make_user(f"user{number}"), first, 2)
    assert {address: len(queries(superuser, address)) for address in addresses} == short


@pytest.mark.parametrize(("address", "rows"), [("/history/", 15), (LIST, 50)])
def test_a_full_page_costs_no_query_for_each_row(superuser, address, rows):
    grow(superuser, first := add(superuser), 1)
    few = len(queries(superuser, f"{address}?q=stay"))
    grow(superuser, first, rows)
    made = queries(superuser, f"{address}?q=stay")
    assert len(made) <= few + 1  # More than one page has to be counted.
    assert all("LIMIT" in sql for sql in made if "COUNT(" in sql)
