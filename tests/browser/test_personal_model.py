from playwright.sync_api import expect

from moral.models import PersonalModel
from tests.browser.steps import assert_accessible, follow_link, press
from tests.personal import claim, profile, write_adapter  # noqa: F401


def test_progress_is_followed_to_the_end_without_a_reload(page, site, profile, tmp_path):  # noqa: F811
    page.goto(f"{site}/profiles/")
    status = page.locator(".personal-model [role=status]")
    press(page, "Train a model")
    expect(status).to_contain_text("No trainer is running")
    press(page, "Cancel training")
    press(page, "Train a model")
    expect(status).to_contain_text("Waiting")
    (cancel := page.get_by_role("button", name="Cancel training")).focus()

    lease = claim()
    lease.keep(12)
    expect(page.get_by_text("12 of 30 steps")).to_be_visible()
    expect(cancel).to_be_focused()
    assert_accessible(page)

    page.context.set_offline(True)
    expect(warning := page.get_by_text("cannot be reached")).to_be_visible()
    lease.finish(write_adapter(tmp_path / "adapter"))
    page.context.set_offline(False)
    expect(status).to_contain_text("Ready")
    expect(warning).to_be_hidden()
    expect(page.get_by_role("progressbar")).to_have_count(0)

    follow_link(page, "Delete model")
    assert_accessible(page)
    press(page, "Delete for good")
    expect(page.get_by_role("button", name="Train a model")).to_be_visible()
    assert not PersonalModel.objects.exists()
