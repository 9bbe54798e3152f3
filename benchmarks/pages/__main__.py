import argparse
import os
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import django
from django.core.management import call_command

from benchmarks import pages
from benchmarks.scratch import forget_site
from tests.services import Postgres


class KeptPostgres(Postgres):
    """A cluster that stays in its folder, as filling it takes far longer than timing it."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder

    def __enter__(self) -> "KeptPostgres":
        self._user = "nobody" if os.geteuid() == 0 else None
        if not (kept := self.folder).exists():
            super().__enter__()
            self.stop()
            self.folder = Path(shutil.move(self.folder, kept))
        self.start()
        return self

    def __exit__(self, *error: Any) -> None:
        self.stop()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pages", description=pages.__doc__)
    parser.add_argument("--consultations", type=int, choices=(10_000, 100_000, 1_000_000), default=100_000)
    parser.add_argument("--sqlite", action="store_true", help="instead of a private PostgreSQL cluster")
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="keep the filled database here, or reuse it"
    )
    parser.add_argument("--requests", type=int, default=20, help="for each page")
    parser.add_argument("--only", default="", metavar="WORDS", help="the pages with these in their name")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = (options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))).resolve()
        name = f"{'sqlite' if options.sqlite else 'postgresql'}-{options.consultations}"
        folder.mkdir(parents=True, exist_ok=True)
        forget_site()
        os.environ.update(
            COMVAS_HOME=str(folder / f"{name}-home"), DJANGO_SETTINGS_MODULE="comvas_site.settings"
        )
        pid = None
        if not options.sqlite:
            postgres = stack.enter_context(KeptPostgres(folder / name) if options.keep else Postgres())
            os.environ["DATABASE_URL"] = postgres.url
            pid = int((postgres.folder / "data" / "postmaster.pid").read_text().split()[0])
        django.setup()

        from django.db import connection

        from benchmarks.pages import fill, timing
        from moral.models import Consultation

        if Consultation._meta.db_table not in connection.introspection.table_names():
            call_command("migrate", verbosity=0)
        if not Consultation.objects.exists():
            print(f"Filling {name}…", flush=True)
            fill.fill(options.consultations)
        timing.report(options.requests, options.only, pid)


main()
