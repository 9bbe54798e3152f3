import os

import pytest

from inference.server.connect import main_engine
from tests.model_server import environment, serving_models, write_bundle

# It needs a program that the project does not install, and no collected test may be skipped.
collect_ignore = [] if os.environ.get("TEST_VLLM") else ["test_real_vllm.py"]


@pytest.fixture
def bundle(tmp_path):
    return write_bundle(tmp_path / "bundle")


@pytest.fixture
def vllm(bundle):
    with serving_models(bundle=bundle) as server:
        yield server


@pytest.fixture
def chat():
    with serving_models(kind="chat") as server:
        yield server


@pytest.fixture
def connect(monkeypatch, tmp_path):
    """Builds the engine for a scripted server, from the environment."""
    engines = []
    monkeypatch.setenv("COMVAS_HOME", str(tmp_path / "home"))

    def connect(server, **variables):
        for name, value in (environment(server.url, server.bundle) | variables).items():
            monkeypatch.setenv(name, value)
        engines.append(main_engine()[0])
        return engines[-1]

    yield connect
    for engine in engines:
        engine.close()


@pytest.fixture(params=["vllm", "chat"])
def server(request):
    return request.getfixturevalue(request.param)
