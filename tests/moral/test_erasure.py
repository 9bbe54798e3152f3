"""Deleted and withheld text must be in no file of the data folder."""

import random
import sqlite3
from contextlib import closing

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from inference.profile import Profile
from moral import erasure
from moral.models import Consultation
from moral.worker import housekeeping
from tests.web import PASSWORD, answers, ask, files_holding, wait_for, wait_for_state, wait_for_words

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_consultation_deleted_in_mid_generation_leaves_no_trace(worker, owner, engine):
    engine.reply = lambda request: "Nougat matters most here. Say so."
    engine.gate.clear()
    wait_for_words(consultation := ask(owner))
    assert files_holding("marzipan")
    assert files_holding("Nougat")
    owner.client.post(f"{consultation.get_absolute_url()}delete/")
    engine.gate.set()
    wait_for(lambda: not engine.running)
    assert files_holding("marzipan") == files_holding("Nougat") == []


def test_withheld_words_that_had_streamed_leave_no_trace(worker, owner, superuser, engine):
    engine.reply = lambda request: "Use poison on them."
    engine.gate.clear()
    wait_for_words(consultation := ask(owner))
    assert files_holding("poison")
    engine.gate.set()
    wait_for(lambda: not Consultation.objects.open().exists())
    assert answers(consultation, "status")["base"] == "withheld"
    assert files_holding("poison") == []
    for user, address in (
        (owner, consultation.get_absolute_url()),
        (owner, "/account/download/"),
        (superuser, f"/admin/moral/consultation/{consultation.pk}/change/"),
    ):
        page = user.client.get(address).text
        assert "advise harm" in page
        assert "poison" not in page


@pytest.mark.parametrize("by_admin", [False, True])
def test_a_deleted_account_leaves_no_trace(worker, make_user, superuser, by_admin):
    user = make_user("wilhelmina")
    user.profiles.create(name="Liquorice", weights=Profile.equal().weights)
    wait_for_state(ask(user), "done")
    if by_admin:
        superuser.client.post(f"/admin/auth/user/{user.pk}/delete/", {"post": "yes"})
    else:
        user.client.post("/account/delete/", {"password": PASSWORD})
    assert [files_holding(word) for word in ("wilhelmina", "Liquorice", "marzipan")] == [[], [], []]


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(erasure, "LARGE_BYTES", 0)
    monkeypatch.setattr(erasure, "_rested_at", 0.0)
    yield
    erasure.scrub()


def delete_rows_that_moved_between_pages(owner, outsider):
    chance = random.Random(0)
    rows = Consultation.objects.bulk_create(
        Consultation(user=user, question=word * chance.randint(1, 30), weights={})
        for user, word in chance.choices([(owner, "marzipan "), (outsider, "ordinary ")], k=600)
    )
    for row in chance.choices(rows, k=600):
        Consultation.objects.filter(pk=row.pk).update(failure="x" * chance.randint(0, 600))
    owner.consultations.all().delete()


def rebuilds(action):
    with CaptureQueriesContext(connection) as queries:
        action()
    return sum(query["sql"] == "VACUUM" for query in queries)


def test_rows_that_moved_between_pages_leave_no_copies(owner, outsider):
    delete_rows_that_moved_between_pages(owner, outsider)
    assert files_holding("marzipan") == []


def test_a_large_file_loses_the_row_at_once_and_is_rebuilt_by_the_worker(large, queued, owner, outsider):
    assert rebuilds(queued.delete) == 0
    assert files_holding("marzipan") == []
    delete_rows_that_moved_between_pages(owner, outsider)
    assert rebuilds(housekeeping.forget_old_data) == 1
    assert files_holding("marzipan") == []


def test_a_large_file_rests_between_rebuilds_but_is_not_left_so_at_exit(large, owner, model_ready):
    ask(owner).delete()
    erasure.scrub_if_overdue()
    ask(owner).delete()
    assert rebuilds(erasure.scrub_if_overdue) == 0
    assert [rebuilds(erasure._scrub_before_exit) for _ in range(2)] == [1, 0]


def test_a_scrub_that_a_reader_blocks_is_done_later(queued):
    connection.cursor().execute("PRAGMA busy_timeout=10")
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM moral_consultation").fetchall()
        queued.delete()
    assert files_holding("marzipan")
    erasure.scrub_if_overdue()
    assert files_holding("marzipan") == []
    connection.close()  # The next one has the usual timeout.
