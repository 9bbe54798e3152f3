"""The migration that gives earlier consultations their search text, on PostgreSQL with no superuser."""

import os

import psycopg
import pytest

from tests import served
from tests.services import Postgres, program

UPGRADE = """
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

call_command("migrate", "auth", verbosity=0)
call_command("migrate", "moral", "0001", verbosity=0)
old = MigrationLoader(connection).project_state(("moral", "0001_initial")).apps
user = User.objects.create(username="owner")
asked = old.get_model("moral", "Consultation").objects.create(
    user_id=user.pk, question="Tell Éloïse?", weights={}, state="done", finished_at=timezone.now()
)
asked.answers.create(voice="aggregate", text="Yes, kindly.")
asked.answers.create(voice="care", text="Gently.")
call_command("migrate", verbosity=0)
print([Consultation.objects.search(words).count() for words in ("éloïse KINDLY", "gently", "%")])
"""


@pytest.fixture(scope="module")
def postgres():
    if not program("initdb"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("This test needs PostgreSQL.")
    with Postgres() as server:
        server.query("CREATE ROLE plain LOGIN")
        yield server


@pytest.mark.parametrize(
    ("database", "owner", "indexed"), [("own", "plain", True), ("lent", "comvas", False)]
)
def test_earlier_consultations_are_found_with_or_without_the_index(
    postgres, tmp_path, database, owner, indexed
):
    postgres.query(f"CREATE DATABASE {database} OWNER {owner}")
    with psycopg.connect(postgres.address(database), autocommit=True) as connection:
        connection.execute("GRANT CREATE ON SCHEMA public TO plain")
        address = postgres.address(database).replace("comvas@", "plain@")
        upgraded = served.run(tmp_path, "shell", "-c", UPGRADE, DATABASE_URL=address)
        assert upgraded.stdout.splitlines()[-1:] == ["[1, 0, 0]"], upgraded.stderr
        index = connection.execute("SELECT to_regclass('moral_consultation_trigrams')").fetchone()[0]
    assert (bool(index), "search has no index" in upgraded.stderr) == (indexed, not indexed)
