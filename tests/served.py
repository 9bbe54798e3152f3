"""`comvas` as a process of its own. Run as a module, this is that command with a scripted engine."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.waiting import wait_for

ROOT = Path(__file__).resolve().parent.parent
REAL = [sys.executable, str(ROOT / "manage.py")]
SCRIPTED = [sys.executable, "-m", "tests.served"]


def environment(home, **variables):
    inherited = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    return inherited | {"COMVAS_HOME": str(home)} | variables


def run(home, *arguments, command=REAL, cwd=ROOT, **variables):
    return subprocess.run(
        [*command, *arguments], env=environment(home, **variables), cwd=cwd, capture_output=True, text=True
    )


@contextmanager
def serving(home, command=SCRIPTED, cwd=ROOT, **variables):
    """Yields the process, with its `address` and a function that gives its `output` so far."""
    log = home.parent / f"{home.name}.log"
    with log.open("w") as file:
        server = subprocess.Popen(
            [*command, "serve", "--port", "0"],
            env=environment(home, **variables),
            cwd=cwd,
            stdout=file,
            stderr=file,
        )
    server.output = log.read_text
    try:
        wait_for(lambda: "Ctrl-C" in server.output() or server.poll() is not None, seconds=900)
        assert server.poll() is None, server.output()
        server.address = re.search(r"http://127.0.0.1:\d+", server.output())[0]
        yield server
    finally:
        server.terminate()
        server.wait(60)


def _scripted_comvas():
    """With COMVAS_ENGINE_URL the engine is real, with a scripted safety classifier and no estimates."""
    import inference.loading
    from comvas_site.cli import main
    from tests.scripted import ScriptedEngine, ScriptedGuard, scripted_council

    engine = ScriptedEngine()
    if os.environ.get("SCRIPTED_PAUSE"):
        engine.gate.clear()
    if os.environ.get("COMVAS_ENGINE_URL"):
        inference.loading.load_guard = ScriptedGuard
        inference.loading.load_estimator = lambda: None
    else:
        inference.loading.load_council = lambda: scripted_council(engine)
    os.environ.setdefault("COMVAS_LEASE_SECONDS", "4")
    main()


if __name__ == "__main__":
    _scripted_comvas()
