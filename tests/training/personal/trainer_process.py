"""`comvas trainer` as a process of its own. Run as a module, it trains by a script."""

import subprocess
import sys
import time
from contextlib import contextmanager

from django.db import connection

from tests.served import ROOT, environment

SCRIPTED = [sys.executable, "-m", "tests.training.personal.trainer_process"]


@contextmanager
def running_trainer(command, home, *arguments, **variables):
    """On the test's own database. It must stop cleanly when the block ends."""
    form = "sqlite:///{NAME}" if connection.vendor == "sqlite" else "postgres://{USER}@{HOST}:{PORT}/{NAME}"
    variables = environment(home, DATABASE_URL=form.format(**connection.settings_dict), **variables)
    with subprocess.Popen([*command, "trainer", *arguments], env=variables, cwd=ROOT) as trainer:
        try:
            yield trainer
        finally:
            trainer.terminate()
            try:
                trainer.wait(60)
            finally:
                trainer.kill()
    assert trainer.returncode == 0


def _train_until_told(profile, folder, watch):
    from inference import config
    from tests.personal import write_adapter

    write_adapter(folder)
    while not (config.home() / "finish").exists():
        watch(1)
        time.sleep(0.05)
    return folder


if __name__ == "__main__":
    import django

    from comvas_site.cli import main

    django.setup()
    from training.management.commands import trainer
    from training.tasks import Workshop

    trainer.TENDING_SECONDS = 0.2
    trainer.five_agents = lambda *_: None
    trainer._workshop = lambda *_: Workshop("test", "scripted", 2, _train_until_told)
    main()
