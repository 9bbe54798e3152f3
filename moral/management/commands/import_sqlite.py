import shutil
from contextlib import closing
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.core.management.color import no_style
from django.db import Error as DatabaseError
from django.db import connection, connections, transaction
from django.db.models import Model
from django.db.utils import ConnectionHandler

from moral.processes import is_behind

SOURCE = "sqlite"


class Command(BaseCommand):
    help = "Copy a data folder's SQLite database and personal models into a new PostgreSQL site."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, help="the COMVAS_HOME that `comvas serve` used")

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        file = folder.expanduser() / "comvas.sqlite3"
        if connection.vendor != "postgresql":
            raise CommandError("Set DATABASE_URL to the PostgreSQL database that is to receive the data.")
        if not file.is_file():
            raise CommandError(f"There is no database at {file}.")
        sqlite = ConnectionHandler({"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": file}})
        connections[SOURCE] = source = sqlite["default"]
        source.alias = SOURCE
        try:
            with closing(source):
                if is_behind(source):
                    raise CommandError(f"{file} is from an older version. Run `comvas migrate` on it first.")
                call_command("migrate", verbosity=0, interactive=False)
                if User.objects.exists():
                    raise CommandError("The PostgreSQL database already has accounts. Use an empty one.")
                with transaction.atomic():
                    counts = _copy_tables()
                    _copy_storage(file.with_name(settings.MEDIA_ROOT.name))
        except (DatabaseError, OSError) as error:
            raise CommandError(f"Nothing was imported: {error}") from None
        for table, count in counts.items():
            self.stdout.write(f"{count:>9,}  {table}")


def _copy_tables() -> dict[str, int]:
    models = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    tables = [model._meta.db_table for model in models]
    with connection.cursor() as cursor:
        # Even the permissions that `migrate` has just made, since rows refer to the old ones by number.
        for statement in connection.ops.sql_flush(no_style(), tables):
            cursor.execute(statement)
        counts = {model._meta.db_table: _copy_rows(model, cursor) for model in models}
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
    return counts


def _copy_rows(model: type[Model], cursor: Any) -> int:
    """With COPY, because saving a model would stamp new times on it, and a fixture would round them."""
    fields = [field for field in model._meta.concrete_fields if not field.generated]
    columns = ", ".join(connection.ops.quote_name(str(field.column)) for field in fields)
    rows = model._base_manager.using(SOURCE).order_by().values_list(*(field.attname for field in fields))
    count, target = 0, connections["default"]  # `connection` would look it up again for each value.
    with (
        connection.wrap_database_errors,
        cursor.copy(f'COPY "{model._meta.db_table}" ({columns}) FROM STDIN') as copy,
    ):
        for row in rows.iterator():
            values = (value.replace("\0", "") if isinstance(value, str) else value for value in row)
            copy.write_row([f.get_db_prep_save(v, target) for f, v in zip(fields, values, strict=True)])
            count += 1
    return count


def _copy_storage(storage: Path) -> None:
    if storage.is_dir() and storage.resolve() != settings.MEDIA_ROOT.resolve():
        shutil.copytree(storage, settings.MEDIA_ROOT, dirs_exist_ok=True)
