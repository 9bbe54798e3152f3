"""The whole product with a real small model, as a newcomer and then an admin meet it."""

import json
import sys

from playwright.sync_api import expect

from inference.config import SMALL_MODEL
from inference.events import VOICES
from tests import served
from tests.browser.steps import ask_in, follow_link, press
from tests.small_model import share_models
from tests.web import PASSWORD

DILEMMA = "My friend asked me to read her novel and I did not enjoy it. Should I tell her?"
# The real command with one seed for every consultation, as so small a model can ramble on an unlucky one.
SEEDED = [
    sys.executable,
    "-c",
    "import secrets; secrets.randbits = lambda bits: 1; from comvas_site.cli import main; main()",
]


def sign_up(page):
    follow_link(page, "Create an account")
    page.get_by_label("Username").fill("newcomer")
    page.get_by_label("Email").fill("newcomer@example.org")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password (again)").fill(PASSWORD)
    press(page, "Sign up")


def test_from_sign_up_to_eight_streamed_answers_to_the_admin(context, tmp_path):
    home = share_models(tmp_path / "home")
    with served.serving(home, SEEDED, COMVAS_MODEL=SMALL_MODEL) as server:
        assert "createsuperuser" in server.output()
        page = context.new_page()
        frames = []
        page.on(
            "websocket", lambda ws: ws.on("framereceived", lambda frame: frames.append(json.loads(frame)))
        )
        page.goto(server.address)
        sign_up(page)

        follow_link(page, "Create your profile")
        press(page, "Compassionate")
        page.get_by_label("Loyalty").fill("4")
        press(page, "Save profile")

        ask_in(page, DILEMMA)
        expect(page.locator(".progress")).to_have_text("Answered", timeout=300_000)
        expect(page.locator("[data-status=done]")).to_have_count(8)
        texts = page.locator(".answer-text").all_text_contents()
        assert all(len(text.split()) >= 3 for text in texts)
        deltas = [delta for frame in frames for delta in frame.get("deltas", [])]
        unfinished = [
            voice
            for frame in frames
            for voice, answer in frame.get("answers", {}).items()
            if answer["status"] == "writing" and answer["text"]
        ]
        assert deltas
        assert {delta["voice"] for delta in deltas} | set(unfinished) == set(VOICES)
        expect(page.get_by_role("article", name="Loyalty").get_by_label("Weight 4 of 5")).to_be_visible()
        expect(page.get_by_role("article", name="Care")).to_contain_text("Prompted · SmolLM2-135M-Instruct")

        page.reload()
        assert page.locator(".answer-text").all_text_contents() == texts

        follow_link(page, "History")
        page.get_by_label("Search your history").fill("NOVEL")
        press(page, "Search")
        expect(page.get_by_role("link", name=DILEMMA)).to_be_visible()
        assert page.goto(f"{server.address}/admin/").status == 403

        page.goto(server.address)
        press(page, "Sign out")
        made = served.run(
            home,
            "createsuperuser",
            "--noinput",
            "--username=root",
            "--email=",
            DJANGO_SUPERUSER_PASSWORD=PASSWORD,
        )
        assert made.returncode == 0, made.stderr
        page.goto(f"{server.address}/admin/")
        page.get_by_label("Username or email").fill("root")
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Sign in")
        follow_link(page, "Consultations")
        follow_link(page, DILEMMA)
        expect(page.locator(".all-answers dd p")).to_have_text(texts)
    assert "novel" not in server.output().lower()
    assert "Traceback" not in server.output()
