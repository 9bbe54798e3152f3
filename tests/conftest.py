"""Ready-made users, consultations, workers and servers for the web application's tests."""

import socket
import threading
from datetime import timedelta

import pytest
import uvicorn
from django.core.cache import cache
from django.test import Client
from django.utils import timezone

from inference.estimate import load_estimator
from tests.scripted import ScriptedEngine, ScriptedGuard, scripted_council
from tests.small_model import share_models
from tests.web import PASSWORD, QUESTION, ask, wait_for


@pytest.fixture
def make_user(db, django_user_model):
    cache.clear()  # It holds the rate limits.

    def make(name, **fields):
        user = django_user_model.objects.create_user(name, f"{name}@example.org", PASSWORD, **fields)
        user.client = Client()
        user.client.force_login(user)
        return user

    return make


@pytest.fixture
def owner(make_user):
    return make_user("owner")


@pytest.fixture
def outsider(make_user):
    return make_user("outsider")


@pytest.fixture
def superuser(make_user):
    return make_user("root", is_staff=True, is_superuser=True)


@pytest.fixture
def model_ready(db):
    """A worker has reported in, but takes nothing from the queue."""
    from moral.models import WorkerStatus
    from moral.worker.housekeeping import report

    report("idle", [ScriptedEngine.model], "")
    WorkerStatus.objects.update(seen_at=timezone.now() + timedelta(hours=1))  # However slowly the test runs.


@pytest.fixture
def queued(owner, model_ready):
    return ask(owner, QUESTION)


@pytest.fixture
def engine():
    engine = ScriptedEngine()
    yield engine
    engine.close()


@pytest.fixture(scope="module")
def estimator(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COMVAS_HOME", str(share_models(tmp_path_factory.mktemp("home"))))
        yield load_estimator()


@pytest.fixture
def guard():
    return ScriptedGuard()


@pytest.fixture
def council(engine, guard):
    return scripted_council(engine, guard)


@pytest.fixture
def worker(transactional_db, council):
    """The real Celery worker, with a scripted engine."""
    from moral.worker.service import running_worker

    with running_worker("test", council):
        yield


@pytest.fixture
def site(transactional_db):
    """The address of the real ASGI application, served on a thread."""
    from comvas_site.asgi import application

    with socket.create_server(("127.0.0.1", 0)) as listener:
        config = uvicorn.Config(application, log_config=None, lifespan="off", timeout_graceful_shutdown=2)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        wait_for(lambda: server.started)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()
