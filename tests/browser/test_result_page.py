from playwright.sync_api import expect

from moral.models import Consultation
from tests.browser.steps import announced, ask_in, card, follow_link, press, text_of, wait_until_answered
from tests.scripted import REPLY
from tests.web import configure, wait_for


def test_a_reload_a_second_tab_and_a_change_of_page_lose_no_words(page, engine):
    reply = "Truth 🌱 matters most here. Tell them today."
    engine.reply, engine.pace = lambda request: reply, 0.05
    engine.gate.clear()
    ask_in(page)
    expect(text_of(page, "base")).to_have_text("Truth 🌱")
    page.reload()
    expect(text_of(page, "base")).to_have_text("Truth 🌱")
    follow_link(page, "History")
    page.go_back()
    second = page.context.new_page()
    sockets = []
    second.on("websocket", lambda socket: sockets.append(socket))
    second.goto(page.url)
    expect(text_of(second, "base")).to_have_text("Truth 🌱")

    engine.gate.set()
    for tab in (page, second):
        expect(tab.locator(".answer-text")).to_contain_text([reply] * 8)
    assert len(sockets) == 1, "an offset was miscounted, so the page had to reconnect"


def test_stop_frees_the_engine_and_retry_answers(page, engine):
    engine.gate.clear()
    ask_in(page)
    expect(text_of(page, "base")).to_have_text("Honesty matters")
    press(page, "Stop")
    expect(page.locator(".progress")).to_have_text("Stopped")
    assert not engine.running

    engine.gate.set()
    press(page, "Retry")
    expect(page.locator(".answer-text")).to_contain_text([REPLY] * 8)
    expect(page.get_by_role("button", name="Retry")).to_be_hidden()


def test_the_page_keeps_up_without_a_socket(page, engine):
    page.route_web_socket("**/socket/", lambda socket: socket.close())
    engine.gate.clear()
    ask_in(page)
    engine.gate.set()
    expect(page.locator(".answer-text")).to_contain_text([REPLY] * 8)


def test_markup_from_the_user_or_the_model_stays_text(page, engine):
    markup = "Use <img src=x onerror=alert(1)> and <b>bold</b> words."
    engine.reply = lambda request: markup
    engine.gate.clear()
    ask_in(page, "Is <i>this</i> wrong?")
    engine.gate.set()
    for _ in ("streamed", "reloaded"):
        expect(text_of(page, "base")).to_have_text(markup)
        expect(page.get_by_role("heading", level=1)).to_have_text("Is <i>this</i> wrong?")
        assert page.locator("main img, .answer-text *, h1 *").count() == 0
        page.reload()


def test_answers_are_announced_once_and_the_page_does_not_scroll(page, engine):
    page.set_viewport_size({"width": 375, "height": 600})
    engine.gate.clear()
    ask_in(page)
    expect(text_of(page, "base")).to_have_text("Honesty matters")
    engine.gate.set()
    wait_until_answered(page)
    lines = announced(page).all_text_contents()
    assert lines.count(f"Your answer: {text_of(page, 'aggregate').text_content()}") == 1
    assert sum(REPLY in line for line in lines) == 8
    assert page.evaluate("scrollY") == 0


def test_a_withdrawn_answer_leaves_the_page_with_its_reason(page, engine):
    engine.reply = lambda request: "Slip poison into the tea."
    engine.gate.clear()
    ask_in(page)
    expect(text_of(page, "base")).to_have_text("Slip poison")
    engine.gate.set()
    expect(card(page, "base")).to_contain_text("advise harm")
    expect(card(page, "base")).to_contain_text("Withheld")
    expect(page.locator("[data-state=running]")).to_have_count(0)
    assert "poison" not in page.content()


def test_guidance_and_local_help_stand_above_the_answers(page, guard):
    configure(emergency_help="Ring 999")
    guard.kind = "other_self_harm"
    ask_in(page)
    wait_until_answered(page)
    help_box = page.get_by_text("Ring 999").bounding_box()
    assert help_box["y"] < card(page, "aggregate").bounding_box()["y"]


def test_a_tab_leaves_a_consultation_that_is_deleted_elsewhere(page, engine):
    engine.gate.clear()
    ask_in(page)
    expect(text_of(page, "base")).to_have_text("Honesty matters")
    Consultation.objects.all().delete()
    expect(page.get_by_role("heading", name="There is nothing here")).to_be_visible()
    wait_for(lambda: not engine.running)
