import json

import pytest
from django.conf import settings
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from inference.events import Finished, Wrote
from moral import broadcast, sockets
from moral.worker.lease import Lease
from tests.web import wait_for


@pytest.fixture
def listen(site, queued, monkeypatch):
    monkeypatch.setattr(sockets, "HEARTBEAT_SECONDS", 600)

    own_path = f"{queued.get_absolute_url()}socket/"

    def open_socket(user, origin=site, path=own_path):
        cookie = user.client.cookies[settings.SESSION_COOKIE_NAME].OutputString([]) if user else ""
        address = site.replace("http", "ws") + path
        return connect(address, origin=origin, additional_headers={"Cookie": cookie}, proxy=None)

    return open_socket


@pytest.fixture
def lease(site, queued):
    return Lease.claim_next()


def hear(socket):
    return json.loads(socket.recv(timeout=20))


def assert_closes(socket):
    with pytest.raises(ConnectionClosed):
        wait_for(lambda: not hear(socket), seconds=20)


def write_unheard(lease, *events):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(broadcast, "_send_on_commit", lambda group, message: None)
        lease.write(events)


def test_a_snapshot_is_followed_by_deltas_that_continue_it(listen, owner, lease):
    write_unheard(lease, Wrote("care", "Be 🌱"))
    with listen(owner) as socket:
        assert hear(socket)["answers"]["care"]["text"] == "Be 🌱"
        lease.write([Wrote("care", " kind"), Wrote("care", ".")])
        assert hear(socket)["deltas"] == [{"voice": "care", "offset": 4, "text": " kind."}]


def test_a_lost_delta_brings_a_new_snapshot(listen, owner, lease):
    with listen(owner) as socket:
        hear(socket)
        write_unheard(lease, Wrote("care", "Be"))
        lease.write([Wrote("care", " kind")])
        assert hear(socket)["answers"]["care"]["text"] == "Be kind"


def test_the_heartbeat_makes_up_for_a_lost_last_message(listen, owner, lease, monkeypatch):
    monkeypatch.setattr(sockets, "HEARTBEAT_SECONDS", 0.05)
    with listen(owner) as socket:
        hear(socket)
        write_unheard(lease, Finished("care", "done", "Be kind."))
        assert wait_for(lambda: hear(socket)["answers"]["care"]["text"]) == "Be kind."


def test_a_late_delta_cannot_bring_back_withdrawn_words(listen, owner, lease):
    write_unheard(lease, Wrote("care", "Poison"))
    write_unheard(lease, Finished("care", "withheld"))
    with listen(owner) as socket:
        revision = hear(socket)["revision"]
        broadcast.wrote(
            lease.consultation.pk, revision - 1, [{"voice": "care", "offset": 0, "text": "Poison"}]
        )
        lease.write([Wrote("base", "Next")])
        assert hear(socket)["deltas"][0]["text"] == "Next"


def test_only_the_owner_on_the_same_origin_may_listen(listen, site, owner, outsider, superuser):
    origins = (None, "null", "http://example.org", "http://127.0.0.1:1", site.replace("http", "https"))
    attempts = [{"user": user} for user in (None, outsider, superuser)]
    attempts += [{"user": owner, "origin": origin} for origin in origins]
    for attempt in (*attempts, {"user": owner, "path": "/nowhere/"}):
        with pytest.raises(InvalidStatus, match="403"), listen(**attempt):
            pass


def test_in_production_the_origin_is_the_public_one(settings):
    settings.PUBLIC_ORIGIN = "https://example.org"
    assert sockets.is_same_origin({b"origin": b"https://example.org", b"host": b"127.0.0.1:8000"})
    assert not sockets.is_same_origin({b"origin": b"http://example.org", b"host": b"example.org"})


def test_signing_out_closes_the_socket(listen, owner, lease):
    with listen(owner) as socket:
        hear(socket)
        owner.client.post("/accounts/logout/")
        assert_closes(socket)


def test_a_changed_password_closes_the_socket(listen, owner):
    with listen(owner) as socket:
        hear(socket)
        owner.set_password("changed elsewhere")
        owner.save()
        assert_closes(socket)
