"""Serves the API's addresses without the thread that Django otherwise keeps for each open request."""

from collections.abc import Awaitable, Callable
from typing import Any

from django.core.handlers.asgi import ASGIHandler
from django.core.handlers.exception import convert_exception_to_response
from django.middleware.common import CommonMiddleware
from django.middleware.security import SecurityMiddleware

Application = Callable[[Any, Any, Any], Awaitable[None]]


class _ApiHandler(ASGIHandler):
    def load_middleware(self, is_async: bool = False) -> None:
        """The host and HTTPS checks only. The pages' middleware is synchronous, and reads cookies."""
        no_hooks: list[Any] = []
        self._view_middleware = self._template_response_middleware = self._exception_middleware = no_hooks
        handler: Any = self._get_response_async  # type: ignore[attr-defined]
        for middleware in (CommonMiddleware, SecurityMiddleware):
            handler = middleware(convert_exception_to_response(handler))
        self._middleware_chain = convert_exception_to_response(handler)


def with_api(pages: Application) -> Application:
    api = _ApiHandler().handle  # Calling the handler itself is what starts the thread.

    async def application(scope: Any, receive: Any, send: Any) -> None:
        await (api if scope["path"].startswith("/v1/") else pages)(scope, receive, send)

    return application
