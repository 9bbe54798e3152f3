"""Keeps the real small model and the safety encoder prepared between test runs."""

from platformdirs import user_cache_path


def share_models(home):
    """Make `home`, a COMVAS_HOME, use the tests' cache of prepared models. Returns `home`."""
    cache = user_cache_path("comvas-tests") / "models"
    cache.mkdir(parents=True, exist_ok=True)
    home.mkdir(parents=True, exist_ok=True)
    if not (home / "models").exists():
        (home / "models").symlink_to(cache, target_is_directory=True)
    return home
