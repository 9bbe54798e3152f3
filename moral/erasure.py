"""Makes deleted text leave SQLite's files, and a deleted account leave the tables that only mention it."""

import atexit
import logging
import threading
import time
from pathlib import Path

from django.contrib.admin.models import LogEntry
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.contrib.sessions.models import Session
from django.db import OperationalError, connection, transaction

logger = logging.getLogger(__name__)
# A rebuild stops every write, so a file too large to rebuild in a moment is left to the worker, and rested.
LARGE_BYTES = 50 * 2**20
REST_SECONDS = 300

_this_thread = threading.local()
_overdue = threading.Event()
_rested_at = 0.0


def scrub_on_commit() -> None:
    """Scrub once when this transaction commits, however many rows it deletes."""
    _this_thread.due = True
    transaction.on_commit(_scrub_if_due)


def _scrub_if_due() -> None:
    if _this_thread.due:
        _this_thread.due = False
        scrub(rebuild=not _is_large())


def scrub_if_overdue() -> None:
    global _rested_at
    if _overdue.is_set() and time.monotonic() >= _rested_at:
        scrub()
        _rested_at = time.monotonic() + REST_SECONDS if _is_large() else 0.0


@atexit.register
def _scrub_before_exit() -> None:
    if _overdue.is_set():
        scrub()


def scrub(*, rebuild: bool = True) -> None:
    """Emptying the log takes the deleted rows. Only a rebuild takes the copies left when rows moved."""
    if connection.vendor != "sqlite":
        return
    if rebuild:
        _overdue.clear()
    else:
        _overdue.set()
    try:
        with connection.cursor() as cursor:
            if rebuild:
                cursor.execute("VACUUM")
            busy = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    except OperationalError:
        busy = True
    if busy:
        logger.warning("Could not yet clear deleted text from the database's files; will try again")
        _overdue.set()


def _is_large() -> bool:
    return (
        connection.vendor == "sqlite" and Path(connection.settings_dict["NAME"]).stat().st_size > LARGE_BYTES
    )


def forget_account(user: User) -> None:
    about_user = LogEntry.objects.filter(
        content_type=ContentType.objects.get_for_model(User), object_id=str(user.pk)
    )
    about_user.update(object_repr="A deleted account")
    sessions = Session.objects.iterator()
    keys = [session.pk for session in sessions if session.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=keys).delete()
