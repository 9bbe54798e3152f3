"""Follows a consultation for one client, holding no thread while it waits."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import ParamSpec, TypeVar
from uuid import UUID

from channels.db import database_sync_to_async
from channels.layers import get_channel_layer

from moral import broadcast, consultations
from moral.api.errors import ApiError
from moral.api.reply import Reply, read_reply
from moral.models import ApiKey, Consultation

logger = logging.getLogger(__name__)
P = ParamSpec("P")
T = TypeVar("T")

HEARTBEAT_SECONDS = 5.0
OUTAGE_SECONDS = 60.0  # Long enough for a worker to restart.


async def in_pool(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Use the database from the loop's shared threads, so that no request keeps a connection."""
    return await database_sync_to_async(function, thread_sensitive=False)(*args, **kwargs)


async def follow(submit: Awaitable[Consultation], voice: str, key: ApiKey) -> AsyncGenerator[Reply, None]:
    """Yield the reply at every change and heartbeat. Ending without an answer stops the consultation."""
    submitted = asyncio.ensure_future(submit)
    changed = asyncio.Event()
    listener = reply = None
    try:
        # Shielded: a client may go while its question is being saved.
        consultation = await asyncio.shield(submitted)
        listener = asyncio.create_task(_listen(consultation.pk, changed))
        clock = asyncio.get_running_loop().time
        served_at = clock()
        while True:
            changed.clear()
            reply = await in_pool(read_reply, consultation.pk, voice, key)
            if not reply.outage:
                served_at = clock()
            elif clock() - served_at > OUTAGE_SECONDS:
                reply = replace(reply, error=ApiError(503, "unavailable", reply.outage))
            yield reply
            if reply.finish_reason or reply.error:
                return
            with suppress(TimeoutError):
                # Not `wait_for`, which in Python 3.11 loses a cancellation that comes with a change.
                async with asyncio.timeout(HEARTBEAT_SECONDS):
                    await changed.wait()
    finally:
        if listener:
            listener.cancel()
        if not (reply and reply.finish_reason):
            await asyncio.shield(_stop_if_open(submitted))


async def _stop_if_open(submitted: asyncio.Future[Consultation]) -> None:
    await asyncio.wait([submitted])
    if not submitted.exception():
        await in_pool(consultations.stop, submitted.result())


async def _listen(consultation_id: UUID, changed: asyncio.Event) -> None:
    """Only a short cut: without the channel layer, the heartbeat finds every change."""
    layer, group = get_channel_layer(), broadcast.consultation_group(consultation_id)
    try:
        channel = await layer.new_channel()
        try:
            await layer.group_add(group, channel)
            changed.set()  # Something may have changed before the group was joined.
            while True:
                if (await layer.receive(channel))["type"] == "changed":
                    changed.set()
        finally:
            await layer.group_discard(group, channel)
    except Exception as error:
        logger.warning("An API request lost the channel layer: %s", type(error).__name__)
