"""Makes deleted text leave SQLite's files, and a deleted account leave the tables that only mention it."""

import logging
import threading

from django.contrib.admin.models import LogEntry
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.contrib.sessions.models import Session
from django.db import OperationalError, connection, transaction

logger = logging.getLogger(__name__)
_this_thread = threading.local()
_overdue = threading.Event()


def scrub_on_commit() -> None:
    """Scrub once when this transaction commits, however many rows it deletes."""
    _this_thread.due = True
    transaction.on_commit(_scrub_if_due)


def _scrub_if_due() -> None:
    if _this_thread.due:
        _this_thread.due = False
        scrub()


def scrub_if_overdue() -> None:
    if _overdue.is_set():
        _overdue.clear()
        scrub()


def scrub() -> None:
    if connection.vendor != "sqlite":
        return
    try:
        with connection.cursor() as cursor:
            # secure_delete is not enough: it misses the copies left when rows move between pages.
            cursor.execute("VACUUM")
            busy = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    except OperationalError:
        busy = True
    if busy:
        logger.warning("Could not yet clear deleted text from the database's files; will try again")
        _overdue.set()


def forget_account(user: User) -> None:
    about_user = LogEntry.objects.filter(
        content_type=ContentType.objects.get_for_model(User), object_id=str(user.pk)
    )
    about_user.update(object_repr="A deleted account")
    sessions = Session.objects.iterator()
    keys = [session.pk for session in sessions if session.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=keys).delete()
