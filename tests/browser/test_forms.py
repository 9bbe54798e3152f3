import pytest
from playwright.sync_api import expect

from inference.profile import Profile
from moral.models import Consultation, MoralProfile
from moral.starters import EXAMPLES
from tests.browser.steps import ask_in, follow_link, press
from tests.web import QUESTION


def test_only_a_deliberate_key_sends_the_question(page):
    box = page.locator("#question")
    box.press_sequentially("First line")
    box.press("Enter")
    box.dispatch_event("keydown", {"key": "Enter", "ctrlKey": True, "isComposing": True})
    box.press_sequentially("Second line?")
    box.press("Control+Enter")
    page.wait_for_url("**/consultations/*/")
    assert Consultation.objects.get().question == "First line\nSecond line?"


def test_a_draft_outlasts_a_visit_elsewhere_but_not_its_sending(page):
    page.locator("#question").fill(QUESTION)
    follow_link(page, "Create your profile")
    press(page, "Dutiful")
    press(page, "Save profile")
    expect(page.locator("#question")).to_have_value(QUESTION)
    page.get_by_role("button", name="Ask", exact=True).dblclick()
    page.wait_for_url("**/consultations/*/")
    follow_link(page, "Ask")
    expect(page.locator("#question")).to_have_value("")
    assert Consultation.objects.get().profile_name == "Dutiful"


def test_an_example_fills_the_box_and_undo_restores_what_was_typed(page):
    box = page.locator("#question")
    box.press_sequentially("Mine")
    press(page, EXAMPLES[0])
    expect(box).to_have_value(EXAMPLES[0])
    expect(page.locator("#count")).to_have_text(f"{len(EXAMPLES[0])} of 4,000 characters")
    box.press("Control+z")
    expect(box).to_have_value("Mine")


def test_a_profile_can_be_made_by_keyboard_and_its_chart_follows(page, site):
    page.goto(f"{site}/profiles/new/")
    page.get_by_label("Care").focus()
    for key in ("End", "Tab", "Home", "Tab", "ArrowRight", "Tab", "Tab", "Tab"):
        page.keyboard.press(key)
    expect(page.get_by_label("Care")).to_have_attribute("aria-valuetext", "5, Above all")
    expect(page.locator("circle.care")).to_have_attribute("cy", "-100")
    page.keyboard.type("Mine\n")
    page.wait_for_url("**/ask/")
    assert list(MoralProfile.objects.get().weights.values()) == [5, 0, 4, 3, 3]


@pytest.mark.parametrize("width", [320, 1280])
def test_no_page_scrolls_sideways_even_with_unbroken_text(page, site, owner, width):
    profile = owner.profiles.create(name="W" * 60, weights=Profile.equal().weights)
    page.set_viewport_size({"width": width, "height": 700})
    page.reload()
    ask_in(page, "W" * 300)
    result = page.url.removeprefix(site)
    pages = ["/ask/", "/history/", "/profiles/", f"/profiles/{profile.pk}/", "/account/", "/accounts/email/"]
    for path in (result, f"{result}delete/", *pages):
        page.goto(site + path)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
