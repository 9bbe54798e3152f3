"""Upgrading, moving from SQLite, and backing up, as docs/deployment.md describes them."""

import json
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from tests import served
from tests.scripted import REPLY
from tests.services import program
from tests.visitor import Visitor
from tests.waiting import wait_for
from tests.web import PASSWORD

FILL_EMPTY_TABLES = """
from django.apps import apps
from model_bakery import baker
for model in apps.get_models():
    if not model._base_manager.exists():
        baker.make(model)
"""
PRINT_ALL_ROWS = """
import json
from django.apps import apps
models = apps.get_models(include_auto_created=True)
rows = {model._meta.db_table: list(model._base_manager.order_by("pk").values()) for model in models}
print(json.dumps(rows, default=str))
"""


def shell(home, code, **variables):
    done = served.run(home, "shell", "--no-imports", "-c", code, **variables)
    assert done.returncode == 0, done.stderr
    return done.stdout


def first_release(home):
    home.mkdir()
    with closing(sqlite3.connect(home / "comvas.sqlite3")) as database:
        database.executescript(Path(__file__).with_name("release_0001.sql").read_text(encoding="utf-8"))
    return home


def stored_rows(home, columns):
    with closing(sqlite3.connect(home / "comvas.sqlite3")) as database:
        return {
            table: set(database.execute(f"SELECT {names} FROM {table}")) for table, names in columns.items()
        }


def columns_of(home):
    query = """SELECT t.name, group_concat('"' || c.name || '"')
        FROM sqlite_master t, pragma_table_info(t.name) c
        WHERE t.type = 'table' AND t.name <> 'sqlite_sequence' GROUP BY t.name"""
    with closing(sqlite3.connect(home / "comvas.sqlite3")) as database:
        return dict(database.execute(query))


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    home = first_release(tmp_path_factory.mktemp("upgraded") / "home")
    assert served.run(home, "migrate").returncode == 0
    return home


def test_an_upgrade_keeps_every_value_of_the_first_release(upgraded, tmp_path):
    old = first_release(tmp_path / "old")
    columns = columns_of(old)
    before, after = stored_rows(old, columns), stored_rows(upgraded, columns)
    assert len(before["moral_answer"]) == 24
    assert [row for table in columns for row in before[table] - after[table]] == []


def test_an_upgraded_site_shows_its_history_and_answers_what_was_waiting(upgraded, tmp_path):
    with served.serving(shutil.copytree(upgraded, tmp_path / "home")) as server:
        owner = Visitor(server.address)
        owner.post("/accounts/login/", login="owner", password=PASSWORD)
        found = owner.get("/history/?q=K%C3%96LN+honesty")
        assert "sundial" in found
        assert "umbrella" not in found
        (path,) = set(re.findall(r"/consultations/[\w-]{36}/", found))
        assert REPLY in owner.get(path)
        wait_for(lambda: "that I found" in owner.get("/history/?q=umbrella+honesty"))


def test_every_table_moves_to_postgresql_and_comes_back_from_a_backup(servers, upgraded, tmp_path):
    old, new = shutil.copytree(upgraded, tmp_path / "old"), tmp_path / "new"
    rows = json.loads(shell(old, FILL_EMPTY_TABLES + PRINT_ALL_ROWS))
    assert set(rows) == set(columns_of(old)) - {"django_migrations"}
    assert all(rows.values())
    (old / "storage/personal").mkdir(parents=True)
    (old / "storage/personal/model.zip").write_text("weights")

    servers.postgres.start()
    moved, restored = (servers.postgres.new_database(name) for name in ("moved", "restored"))
    imported = served.run(new, "import_sqlite", str(old), DATABASE_URL=moved)
    counts = {table: int(count) for count, table in map(str.split, imported.stdout.splitlines())}
    assert counts == {table: len(kept) for table, kept in rows.items()}, imported.stderr
    assert (new / "storage/personal/model.zip").read_text() == "weights"
    assert "already has accounts" in served.run(new, "import_sqlite", str(old), DATABASE_URL=moved).stderr

    backup = subprocess.run([program("pg_dump"), "--format=custom", moved], capture_output=True, check=True)
    subprocess.run(
        [program("pg_restore"), "--single-transaction", "-d", restored], input=backup.stdout, check=True
    )
    # A new row shows that the numbering goes on from the old ones.
    add_user = "apps.get_model('auth.User').objects.create(username='newcomer')"
    assert json.loads(shell(new, PRINT_ALL_ROWS + add_user, DATABASE_URL=restored)) == rows


@pytest.mark.parametrize(
    ("prepare", "cause"),
    [
        (Path.mkdir, "There is no database at"),
        (first_release, "is from an older version"),
        (lambda home: first_release(home).joinpath("comvas.sqlite3").write_text("Notes"), "not a database"),
    ],
)
def test_a_folder_that_cannot_be_imported_is_refused_with_the_cause(tmp_path, prepare, cause):
    prepare(old := tmp_path / "old")
    untouched = "postgres://comvas@127.0.0.1:1/comvas"
    refused = served.run(tmp_path / "new", "import_sqlite", str(old), DATABASE_URL=untouched)
    assert cause in refused.stderr
    assert "Traceback" not in refused.stderr
