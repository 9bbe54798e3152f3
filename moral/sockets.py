"""The websocket behind a result page: a snapshot from the database, then deltas."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from channels.routing import URLRouter
from channels.security.websocket import WebsocketDenier
from channels.sessions import CookieMiddleware
from django.conf import settings
from django.http.request import split_domain_port, validate_host
from django.urls import path, re_path
from redis import RedisError

from moral import broadcast
from moral.models import Consultation
from moral.viewers import Viewer, refresh

HEARTBEAT_SECONDS = 5.0
QUEUED_HEARTBEAT_SECONDS = 1.0  # Nothing else tells a page that the queue has moved.


def is_same_origin(headers: dict[bytes, bytes]) -> bool:
    """Scheme and port count too: Channels' validator would admit any other program on this host."""
    origin, host = (headers.get(name, b"").decode("latin-1") for name in (b"origin", b"host"))
    if settings.PUBLIC_ORIGIN:
        return origin == settings.PUBLIC_ORIGIN
    return origin == f"http://{host}" and validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)


class ConsultationSocket(AsyncJsonWebsocketConsumer):
    heartbeat: asyncio.Task[None] | None = None
    closed = False

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            await super().__call__(scope, receive, send)
        except RedisError:
            with suppress(OSError, RuntimeError):  # The page may have gone first.
                await send({"type": "websocket.close"})  # It polls until Redis is back.
        finally:
            self.closed = True
            if self.heartbeat:
                self.heartbeat.cancel()

    async def dispatch(self, message: dict[str, Any]) -> None:
        """Channels would first visit the database's thread, and so put each delta behind all snapshots."""
        await getattr(self, get_handler_name(message))(message)

    async def connect(self) -> None:
        session_key = self.scope["cookies"].get(settings.SESSION_COOKIE_NAME, "")
        self.viewer = Viewer(self.scope["url_route"]["kwargs"]["pk"], session_key)
        self.sending = asyncio.Lock()
        if not is_same_origin(dict(self.scope["headers"])) or not await refresh(self.viewer):
            await self.close()
            return
        # Joined before the first snapshot is read, so that no change can fall between the two.
        self.groups = [
            broadcast.consultation_group(self.viewer.consultation_id),
            broadcast.session_group(session_key),
        ]
        for group in self.groups:
            await self.channel_layer.group_add(group, self.channel_name)
        await self.accept()
        await self.send_snapshot()
        self.heartbeat = asyncio.create_task(self.beat())

    async def disconnect(self, code: int) -> None:
        self.closed = True

    async def close(self, code: int | None = None, reason: str | None = None) -> None:
        if not self.closed:
            self.closed = True
            await super().close(code, reason)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        """Pages only listen. Stop and Retry are forms, with Django's protections."""

    async def changed(self, message: dict[str, Any]) -> None:
        await self.send_snapshot()

    async def wrote(self, message: dict[str, Any]) -> None:
        async with self.sending:
            # An older delta is in the snapshot already, or has since been withdrawn.
            if self.closed or message["revision"] <= self.revision:
                return
            if message["revision"] == self.revision + 1:
                self.revision += 1
                await self.send_json({"type": "deltas", "deltas": message["deltas"]})
                return
        await self.send_snapshot()

    async def signed_out(self, message: dict[str, Any]) -> None:
        await self.close()

    async def beat(self) -> None:
        try:
            while not self.closed:
                period = QUEUED_HEARTBEAT_SECONDS if self.queued else HEARTBEAT_SECONDS
                # On the second, so that many sockets share one reading of the database.
                await asyncio.sleep(period - time.monotonic() % min(period, 1))
                await self.send_snapshot()
        finally:
            await self.close()  # After a fault here, the page must reconnect rather than wait.

    async def send_snapshot(self) -> None:
        async with self.sending:
            snapshot = await refresh(self.viewer)
            if snapshot is None:
                await self.close()
            elif not self.closed:
                self.revision: int = snapshot["revision"]
                self.queued = snapshot["state"] == Consultation.State.QUEUED
                await self.send_json({"type": "snapshot", **snapshot})


_routes: list[Any] = [
    path("consultations/<uuid:pk>/socket/", ConsultationSocket.as_asgi()),
    re_path("", WebsocketDenier.as_asgi()),
]
sockets = CookieMiddleware(URLRouter(_routes))
