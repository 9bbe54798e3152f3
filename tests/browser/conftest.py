import os
import shutil

import pytest
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    executable = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if executable is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("The browser tests need Chromium on PATH, or its path in CHROMIUM.")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop on this thread, which Django would take for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def context(browser):
    """A browser profile that fails the test on any script error or breach of the security policy."""
    faults = []
    with browser.new_context() as context:
        context.on("weberror", lambda error: faults.append(error.error.message))
        context.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        yield context
    assert faults == []


@pytest.fixture
def page(site, worker, owner, context):
    """The ask page, signed in as the owner, on a site with a scripted engine."""
    name = settings.SESSION_COOKIE_NAME
    context.add_cookies([{"name": name, "value": owner.client.cookies[name].value, "url": site}])
    page = context.new_page()
    page.goto(f"{site}/ask/")
    return page
