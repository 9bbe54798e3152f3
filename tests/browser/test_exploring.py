"""What a user does with a finished answer."""

import pytest
from playwright.sync_api import expect

from inference.foundations import FOUNDATION_KEYS
from moral.models import Consultation, Rating
from tests.browser.steps import (
    announced,
    ask_in,
    assert_accessible,
    follow_link,
    press,
    text_of,
    unfold,
    wait_until_answered,
)
from tests.scripted import REPLY
from tests.web import QUESTION


@pytest.fixture
def answered(page, council):
    council.estimator = lambda text: dict.fromkeys(FOUNDATION_KEYS, 0.2) | {"loyalty": 0.9}
    ask_in(page)
    wait_until_answered(page)
    return page


def test_a_what_if_streams_beside_the_old_answer_is_announced_and_is_kept(answered, engine):
    page, old, new = answered, text_of(answered, "aggregate").first, answered.locator("#what-if")
    unfold(page, "What if my values")
    press(page, "Answer with these weights")
    expect(page.get_by_role("alert")).to_contain_text("answer that you already have")
    assert_accessible(page)

    engine.reply = lambda request: "standing by <b>her</b>. Say nothing."
    engine.gate.clear()
    page.get_by_role("slider", name="Loyalty").fill("5")
    press(page, "Answer with these weights")
    expect(new).to_contain_text("standing by")
    expect(new.locator("polygon.estimate")).to_have_attribute("points", "")
    engine.gate.set()
    expect(announced(page).filter(has_text="What-if 1:")).to_contain_text("<b>her</b>. Say nothing.")
    for _ in ("streamed", "reloaded"):
        expect(old).to_contain_text(REPLY)
        expect(new).to_contain_text("Care 1, Fairness 1, Loyalty 4.5")
        assert len(new.locator("polygon.estimate").get_attribute("points").split()) == 5
        assert old.bounding_box()["y"] == pytest.approx(
            new.locator(".answer-text").bounding_box()["y"], abs=2
        )
        page.reload()

    page.set_viewport_size({"width": 320, "height": 700})
    page.emulate_media(color_scheme="dark")
    for name in ("Rate this answer", "as an estimate", "Ask a follow-up", "What if my values", "Export"):
        unfold(page, name)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    assert_accessible(page)


def test_a_follow_up_keeps_its_draft_waits_for_composition_and_shows_its_thread(answered):
    page, box = answered, answered.get_by_label("Your follow-up")
    first = page.url
    unfold(page, "Ask a follow-up")
    box.fill("And if she is angry?")
    box.dispatch_event("keydown", {"key": "Enter", "ctrlKey": True, "isComposing": True})
    page.reload()
    assert Consultation.objects.count() == 1
    box.press("Control+Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("And if she is angry?")
    wait_until_answered(page)
    unfold(page, f"Follows: {QUESTION}")
    assert_accessible(page)
    follow_link(page, QUESTION)
    page.wait_for_url(first)
    expect(page.get_by_role("link", name="And if she is angry?")).to_be_visible()
    expect(box).to_have_value("")


def test_a_rating_is_saved_as_it_is_given_and_a_failure_is_shown(answered):
    page, status = answered, answered.locator(".rating [role=status]")
    fit = page.get_by_role("group", name="Value fit")
    unfold(page, "Rate this answer")
    fit.get_by_text("4", exact=True).click()
    expect(status).to_have_text("Saved")
    assert Rating.objects.values_list(*Rating.ASPECTS).get() == (4, None, None)

    page.route("**/rate/", lambda route: route.abort(), times=1)
    fit.get_by_label("4").press("ArrowLeft")
    expect(status).to_contain_text("Not saved")
    page.reload()
    unfold(page, "Your rating")
    expect(fit.get_by_label("4")).to_be_checked()
    press(page, "Clear")
    expect(status).to_have_text("Cleared")
    assert not Rating.objects.exists()


def test_an_answer_can_be_copied_exported_and_printed_without_controls(answered):
    page = answered
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(page, "Copy")
    expect(announced(page).last).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == text_of(page, "aggregate").text_content()

    unfold(page, "Export")
    with page.expect_download() as download:
        follow_link(page, "Markdown")
    assert download.value.suggested_filename.endswith(".md")
    assert download.value.path().read_text(encoding="utf-8").count(REPLY) == 8

    page.emulate_media(media="print", color_scheme="dark")
    expect(page.locator(".answer-text:visible")).to_have_count(8)
    expect(page.locator(":is(button, .button, input, textarea):visible")).to_have_count(0)
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(34, 37, 42)"
