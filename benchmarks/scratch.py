"""Keeps a benchmark's made-up rows away from the developer's own site."""

import os
from pathlib import Path

from inference import config


def forget_site(keep: tuple[str, ...] = ()) -> None:
    """Unset the site's variables, except those that start with one of `keep`."""
    for name in list(os.environ):
        if name.startswith(("COMVAS_", "DATABASE_URL", "REDIS_URL")) and not name.startswith(keep):
            del os.environ[name]


def new_home(folder: Path) -> Path:
    """An empty data folder that shares the prepared models of the present one."""
    (models := config.home() / "models").mkdir(exist_ok=True)
    folder.mkdir()
    (folder / "models").symlink_to(models)
    return folder
