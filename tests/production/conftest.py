import os
from dataclasses import asdict

import pytest

from tests.model_server import Script
from tests.production.page import Page
from tests.production.stack import migrated_stack, stop
from tests.scripted import REPLY
from tests.services import missing_programs
from tests.visitor import Visitor
from tests.waiting import wait_for
from tests.web import QUESTION

METRICS_TOKEN = "let-me-count"


@pytest.fixture(scope="package")
def servers(tmp_path_factory):
    if missing := missing_programs():
        refuse = pytest.fail if os.environ.get("CI") else pytest.skip
        refuse(f"The production tests need PostgreSQL and Redis; {' and '.join(missing)} cannot be found.")
    variables = {"COMVAS_METRICS_TOKEN": METRICS_TOKEN, "COMVAS_ENGINE_PATIENCE": "120"}
    with migrated_stack(tmp_path_factory.mktemp("site"), **variables) as stack:
        yield stack


@pytest.fixture
def stack(servers):
    """A working site, mended from whatever the last test did to it."""
    servers.postgres.start()
    servers.redis.start()
    for kind in ("engine", "web", "worker"):
        for extra in servers.running(kind)[1:]:
            stop(extra)
        if not servers.running(kind):
            getattr(servers, f"start_{kind}")()
    servers.steer(**asdict(Script()))
    visitor = Visitor(servers.running("web")[0].address)
    wait_for(lambda: visitor.status("/healthz") == 200)
    yield servers
    for process in servers.processes:
        print(f"--- {process.kind} {process.pid}\n{process.output()[-3000:]}")  # Shown if the test fails.
        assert "marzipan" not in process.output()


@pytest.fixture(scope="package")
def signed_up():
    return []


@pytest.fixture
def visitor(stack, signed_up):
    address = stack.running("web")[0].address
    if not signed_up:
        signed_up.append(Visitor(address).sign_up())
    signed_up[0].address = address
    return signed_up[0]


@pytest.fixture
def ask(visitor):
    """Asks, and gives the open page. No page may ever show lost, doubled or broken text as an answer."""
    pages = []

    def ask_and_follow():
        path, text = visitor.post("/ask/", question=QUESTION)
        assert path.startswith("/consultations/"), text
        pages.append(Page(visitor, path))
        return pages[-1]

    yield ask_and_follow
    for page in pages:
        page.closed = True
        assert page.gaps == 0
        for status, text in list(page.history):
            assert text == REPLY if status == "done" else REPLY.startswith(text)


@pytest.fixture
def mid_stream(stack, ask):
    """A page that has shown some words, with the engine waiting to go on."""
    stack.steer(fault="pause", after=2)
    page = ask()
    wait_for(lambda: page.texts.get("base"))
    return page
