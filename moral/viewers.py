"""Keeps each socket's snapshot current, with two queries for all the sockets that ask together.

Only a socket whose consultation, session or account has changed costs more.
"""

import asyncio
import logging
from dataclasses import dataclass
from functools import cache
from uuid import UUID

from channels.db import aclose_old_connections, database_sync_to_async
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.db import Error as DatabaseError
from django.http import HttpRequest
from django.utils import timezone

from moral import turns
from moral.models import Consultation
from moral.snapshot import Snapshot, take_snapshot

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class Viewer:
    consultation_id: UUID
    session_key: str
    # None when the viewer may not see the consultation, or it cannot be read.
    snapshot: Snapshot | None = None
    # The session and account as they were when Django last accepted them.
    credentials: tuple[object, ...] | None = None


_gathering: dict[asyncio.AbstractEventLoop, tuple[list[Viewer], asyncio.Task[None]]] = {}


async def refresh(viewer: Viewer) -> Snapshot | None:
    loop = asyncio.get_running_loop()
    if loop not in _gathering:
        _gathering[loop] = [], loop.create_task(_refresh_gathered(loop))
    viewers, reading = _gathering[loop]
    viewers.append(viewer)
    await asyncio.shield(reading)
    return viewer.snapshot


async def _refresh_gathered(loop: asyncio.AbstractEventLoop) -> None:
    try:
        await aclose_old_connections()  # Waits its turn on the database's thread, while viewers gather.
    finally:
        viewers, _ = _gathering.pop(loop)
    try:
        await database_sync_to_async(refresh_all)(viewers)
    except DatabaseError as error:
        logger.warning(
            "Closing %d sockets, for want of the database (%s)", len(viewers), type(error).__name__
        )
        for viewer in viewers:
            viewer.snapshot = None


def refresh_all(viewers: list[Viewer]) -> None:
    live = Session.objects.filter(pk__in={one.session_key for one in viewers}, expire_date__gt=timezone.now())
    sessions = dict(live.values_list("pk", "session_data"))
    watched = Consultation.objects.filter(pk__in={one.consultation_id for one in viewers}).order_by()
    rows = watched.values_list("pk", "revision", "user", "user__password", "user__is_active")
    consultations = {row[0]: row[1:] for row in rows}
    signed_in, snapshot_of, order = cache(_signed_in), cache(take_snapshot), cache(turns.in_turn)

    def current(viewer: Viewer) -> Snapshot | None:
        if viewer.session_key not in sessions or viewer.consultation_id not in consultations:
            return None
        revision, owner, *account = consultations[viewer.consultation_id]
        credentials = sessions[viewer.session_key], owner, *account
        if credentials != viewer.credentials and signed_in(viewer.session_key) != owner:
            return None
        viewer.credentials, snapshot = credentials, viewer.snapshot
        if snapshot is None or snapshot["revision"] != revision:
            return snapshot_of(viewer.consultation_id, owner, order)
        if snapshot["state"] == Consultation.State.QUEUED:  # The queue moves with no change of revision.
            return snapshot | {"progress": turns.progress(viewer.consultation_id, order())}
        return snapshot

    for viewer in viewers:
        viewer.snapshot = current(viewer)


def _signed_in(session_key: str) -> int | None:
    request = HttpRequest()
    request.session = SessionStore(session_key)
    return get_user(request).pk
