from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.web import QUESTION


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow_link(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def ask_in(page, question=QUESTION):
    page.get_by_label("What are you weighing up?").fill(question)
    press(page, "Ask")
    page.wait_for_url("**/consultations/*/")


def wait_until_answered(page):
    expect(page.locator("#result > .toolbar .progress")).to_have_text("Answered")


def unfold(page, name):
    page.locator("summary", has_text=name).first.click()


def announced(page):
    return page.get_by_role("log").locator("p")


def card(page, voice):
    return page.locator(f"[data-voice={voice}]")


def text_of(page, voice):
    return card(page, voice).locator(".answer-text")


def assert_accessible(page):
    violations = Axe().run(page).response["violations"]
    serious = [one for one in violations if one["impact"] in ("serious", "critical")]
    assert not [(one["id"], [node["target"] for node in one["nodes"]]) for one in serious]
