import pytest

from inference.safety.guard import load_guard
from tests.small_model import share_models


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("COMVAS_HOME", str(share_models(tmp_path)))
    return tmp_path


@pytest.fixture(scope="package")
def guard(tmp_path_factory):
    """The shipped classifier, in place of the scripted one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COMVAS_HOME", str(share_models(tmp_path_factory.mktemp("home"))))
        return load_guard()
