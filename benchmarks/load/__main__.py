import argparse
import os
import resource
import sys
import tempfile
from pathlib import Path

import django

from benchmarks import load
from tests import served
from tests.production.stack import migrated_stack
from tests.small_model import share_models


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.load", description=load.__doc__)
    parser.add_argument("--consultations", type=int, default=50, help="streaming at once")
    parser.add_argument("--sockets", type=int, default=500, help="the rest are on finished consultations")
    parser.add_argument("--watchers", type=int, default=1, help="sockets on each streaming consultation")
    parser.add_argument("--pace", type=float, default=0.2, help="seconds between an answer's words")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--web", type=int, default=1, help="web processes")
    parser.add_argument("--classifiers", action="store_true", help="the real safety and reward models")
    parser.add_argument("--no-burst", action="store_true", help="leave out the flood")
    options = parser.parse_args()
    if min(options.consultations, options.watchers, options.workers, options.web) < 1:
        parser.error("Each count must be 1 or more.")
    if options.sockets < options.consultations * options.watchers:
        parser.error("There must be enough sockets for every watcher.")
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 10_000), most_files))
    # None of the developer's own variables, so that made-up rows can never reach a real site.
    for name in [name for name in os.environ if name.startswith("COMVAS_")]:
        del os.environ[name]
    seats = -(-options.consultations // options.workers)
    variables = {
        "COMVAS_CONCURRENCY": str(seats),
        "COMVAS_ENGINE_PATIENCE": "600",  # The engine waits while the sockets open.
        "COMVAS_LEASE_SECONDS": "20",
    }
    with tempfile.TemporaryDirectory() as folder:
        home = share_models(Path(folder) / "home")
        with migrated_stack(home.parent, durable=True, **variables) as stack:
            stack.start_engine()
            webs = [stack.start_web() for _ in range(options.web)]
            for _ in range(options.workers):
                stack.start_worker(served.REAL if options.classifiers else served.SCRIPTED)
            os.environ.update(stack.variables, COMVAS_HOME=str(home))
            os.environ["DJANGO_SETTINGS_MODULE"] = "comvas_site.settings"
            import comvas_site  # noqa: F401  Its Celery application wakes the workers.

            django.setup()
            from benchmarks.load import burst, streaming

            whole = streaming.run(stack, [web.address for web in webs], options)
            if not options.no_burst:
                burst.run(stack, seats * options.workers)
            django.db.connection.close()
            django.db.connection.close_pool()  # type: ignore[attr-defined]
    sys.exit(0 if whole else "Some text was lost or doubled.")


main()
