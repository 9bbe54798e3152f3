"""`comvas` as a process of its own. Run as a module, this is that command with a scripted engine."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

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
    from tests.web import wait_for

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
    from datetime import timedelta

    import django

    import inference.loading
    from comvas_site.cli import main
    from tests.scripted import ScriptedEngine, scripted_council

    engine = ScriptedEngine()
    if os.environ.get("SCRIPTED_PAUSE"):
        engine.gate.clear()
    inference.loading.load_council = lambda: scripted_council(engine)
    os.umask(0o077)
    django.setup()

    from moral.worker import lease, service

    lease.DURATION = timedelta(seconds=4)
    service.HOUSEKEEPING_SECONDS = 0.3
    main()


if __name__ == "__main__":
    _scripted_comvas()
