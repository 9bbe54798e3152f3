"""The everyday pages under axe, in their empty, loading and error states too."""

import threading

from playwright.sync_api import expect

from inference.profile import Profile
from moral.models import Answer, Consultation
from tests.browser.steps import announced, ask_in, assert_accessible, press, text_of, wait_until_answered
from tests.web import configure


def check(page, site, *paths):
    for path in paths:
        page.goto(site + path)
        assert_accessible(page)


def test_a_newcomers_pages(page, site):
    press(page, "Ask")
    expect(page.get_by_role("alert")).to_have_text("Write a question first.")
    assert_accessible(page)
    check(page, site, "/history/", "/profiles/", "/profiles/new/", "/help/", "/nowhere/")
    check(page, site, "/account/", "/account/delete/", "/accounts/email/", "/accounts/password/change/")


def test_a_strangers_pages(page, site):
    page.context.clear_cookies()
    check(page, site, "/", "/accounts/signup/", "/accounts/password/reset/", "/accounts/login/")
    page.get_by_label("Username or email").fill("nobody")
    page.get_by_label("Password").fill("a guess")
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_be_visible()
    assert_accessible(page)


def test_a_result_while_it_is_written_and_with_a_personal_answer(page, site, owner, engine):
    owner.profiles.create(name="Home", weights=Profile.equal().weights)
    engine.gate.clear()
    ask_in(page)
    expect(text_of(page, "base")).to_have_text("Honesty matters")
    assert_accessible(page)
    engine.gate.set()
    wait_until_answered(page)
    consultation = Consultation.objects.get()
    result = consultation.get_absolute_url()
    page.emulate_media(color_scheme="dark")
    check(page, site, f"{result}delete/", "/history/", "/profiles/", "/ask/")
    Answer.objects.create(consultation=consultation, voice="personal", status="done", text="Own up.")
    check(page, site, result)


def test_guidance_and_a_failure_are_announced_as_they_come(page, engine, guard):
    configure(emergency_help="Ring 999")
    page_is_open = threading.Event()
    guard.classify = lambda *thread: page_is_open.wait(60) and "medical"
    engine.reply = lambda request: RuntimeError("Out of memory.")
    ask_in(page)
    page_is_open.set()
    expect(announced(page).filter(has_text="may be a medical emergency")).to_have_count(1)
    expect(announced(page).filter(has_text="Care: Incomplete. Out of memory.")).to_have_count(1)
    assert_accessible(page)
