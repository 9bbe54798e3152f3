from playwright.sync_api import expect

from moral.models import ApiKey
from tests.browser.steps import assert_accessible, follow_link, press


def test_a_key_is_made_copied_and_revoked(page, owner):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    follow_link(page, "Account")
    page.get_by_label("Name for a new key").fill("Laptop")
    press(page, "Create key")
    press(page, "Copy")
    expect(page.get_by_role("status")).to_have_text("Copied.")
    assert ApiKey.use(page.evaluate("navigator.clipboard.readText()")).user == owner
    assert_accessible(page)
    follow_link(page, "Done")
    expect(page.get_by_text("Last used")).to_be_visible()
    assert_accessible(page)
    press(page, "Revoke")
    expect(page.get_by_text("You have no keys")).to_be_visible()
