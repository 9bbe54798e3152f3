import csv

import pytest
from django.conf import settings
from django.utils import timezone

from inference.profile import Profile
from moral.admin.dashboard.figures import STAGES
from tests.browser.steps import assert_accessible, follow_link
from tests.moral.records import add

LIST = "/admin/moral/consultation/"


def signed_in(context, user, site):
    name = settings.SESSION_COOKIE_NAME
    context.add_cookies([{"name": name, "value": user.client.cookies[name].value, "url": site}])
    return context.new_page()


def addresses(consultation):
    accounts = ("/admin/moral/sitesettings/", f"/admin/auth/user/{consultation.user.pk}/delete/")
    return ("/admin/", *accounts, LIST, f"{LIST}{consultation.pk}/change/", f"{LIST}dashboard/")


@pytest.fixture
def rated(owner):
    now = timezone.now()
    first = add(
        owner,
        "Nougat?",
        "Yes.",
        estimate=Profile.equal().weights,
        rating={"engagement": 3},
        queued_at=now,
        **dict.fromkeys(STAGES, now),
    )
    add(owner, "Toffee?", follows=first, flag="medical", state="failed")
    return first


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_admins_pages_are_accessible(browser, site, superuser, rated, scheme):
    # To follow the @import in Django's form styles, axe adds an inline style, which the policy would report.
    with browser.new_context(color_scheme=scheme, bypass_csp=True) as context:
        page = signed_in(context, superuser, site)
        for address in addresses(rated):
            page.goto(site + address)
            for summary in page.get_by_text("Show as a table").all():
                summary.click()
            assert_accessible(page)
        assert page.get_by_role("img", name="Chart").count() == page.get_by_role("table").count() == 7


def test_the_admins_pages_keep_to_the_security_policy_and_fit_a_phone(context, site, superuser, rated):
    page = signed_in(context, superuser, site)
    page.set_viewport_size({"width": 360, "height": 700})
    for address in addresses(rated):
        page.goto(site + address)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, address


def test_an_admin_filters_the_history_and_downloads_that_as_csv(context, site, superuser, rated):
    page = signed_in(context, superuser, site)
    page.goto(site + LIST)
    follow_link(page, "Follow-up")
    with page.expect_download() as started:
        follow_link(page, "Export this list as CSV")
    with started.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert [row["question"] for row in csv.DictReader(file)] == ["Toffee?"]
