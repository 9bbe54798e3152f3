"""Tells open sockets of changes, from any thread. A lost message is harmless: sockets read the database."""

import asyncio
import hashlib
import logging
import threading
from functools import cache, partial
from typing import Any
from uuid import UUID

from channels.layers import InMemoryChannelLayer, get_channel_layer
from django.db import transaction

logger = logging.getLogger(__name__)


def consultation_group(consultation_id: UUID) -> str:
    return f"consultation.{consultation_id}"


def session_group(session_key: str) -> str:
    return f"session.{hashlib.sha256(session_key.encode()).hexdigest()}"  # The key itself is a credential.


def changed(consultation_id: UUID) -> None:
    _send_on_commit(consultation_group(consultation_id), {"type": "changed"})


def wrote(consultation_id: UUID, revision: int, deltas: list[dict[str, Any]]) -> None:
    message = {"type": "wrote", "revision": revision, "deltas": deltas}
    _send_on_commit(consultation_group(consultation_id), message)


def signed_out(session_key: str) -> None:
    _send_on_commit(session_group(session_key), {"type": "signed_out"})


def _send_on_commit(group: str, message: dict[str, Any]) -> None:
    transaction.on_commit(partial(_sender().post, group, message))


class _Sender:
    """One loop for the whole process: a loop for each message would open a Redis connection for each."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._in_order = asyncio.Lock()
        self._failing = False
        threading.Thread(target=self._loop.run_forever, name="broadcast", daemon=True).start()

    def post(self, group: str, message: dict[str, Any]) -> None:
        asyncio.run_coroutine_threadsafe(self._send(group, message), self._loop)

    async def _send(self, group: str, message: dict[str, Any]) -> None:
        try:
            async with asyncio.timeout(5), self._in_order:
                await get_channel_layer().group_send(group, message)
        except Exception as error:
            if not self._failing:  # Once for an outage, and not for every few words.
                logger.warning("Messages to sockets are being lost: %s", type(error).__name__)
            self._failing = True
        else:
            self._failing = False


_sender = cache(_Sender)


class ThreadSafeMemoryLayer(InMemoryChannelLayer):
    """Sends on the sockets' own loop. From another, Channels' layer leaves them asleep for seconds."""

    _loop: asyncio.AbstractEventLoop | None = None

    async def group_add(self, group: str, channel: str) -> None:
        self._loop = asyncio.get_running_loop()
        await super().group_add(group, channel)

    async def group_send(self, group: str, message: dict[str, Any]) -> None:
        if self._loop and self._loop.is_running():
            asyncio.run_coroutine_threadsafe(super().group_send(group, message), self._loop)
