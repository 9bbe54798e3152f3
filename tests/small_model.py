"""Keeps the real small model and the safety encoder prepared between test runs."""

import shutil

from platformdirs import user_cache_path

from inference.config import SMALL_MODEL
from inference.embedded.prepare import prepare_model


def share_models(home):
    """Make `home`, a COMVAS_HOME, use the tests' cache of prepared models. Returns `home`."""
    cache = user_cache_path("comvas-tests") / "models"
    cache.mkdir(parents=True, exist_ok=True)
    home.mkdir(parents=True, exist_ok=True)
    if not (home / "models").exists():
        (home / "models").symlink_to(cache, target_is_directory=True)
    return home


def own_copy(folder, monkeypatch):
    """A prepared small model that a test may add files to, in a COMVAS_HOME of its own."""
    monkeypatch.setenv("COMVAS_HOME", str(share_models(folder / "shared")))
    shared = prepare_model(SMALL_MODEL)
    monkeypatch.setenv("COMVAS_HOME", str(folder / "home"))
    own = folder / "home" / "models" / shared.name
    return shutil.copytree(shared, own, ignore=shutil.ignore_patterns("preambles"))
