"""What every address of the API has in common: the key, the method, and errors in OpenAI's shape."""

import logging
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.cache import add_never_cache_headers
from django.views.decorators.csrf import csrf_exempt

from moral.admission import Refusal
from moral.api.errors import ApiError, bad_key, unexpected
from moral.api.following import in_pool
from moral.models import ApiKey

logger = logging.getLogger(__name__)
View = Callable[..., Coroutine[Any, Any, HttpResponseBase]]

_PREFLIGHT = {"Access-Control-Allow-Headers": "Authorization, *", "Access-Control-Max-Age": "7200"}


def endpoint(*methods: str) -> Callable[[View], View]:
    """The view gets the caller's key. No cookie counts, so any origin may call and CSRF cannot arise."""

    def decorate(view: View) -> View:
        @wraps(view)
        async def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            try:
                response = await _serve(view, methods, request, arguments)
            except ApiError as error:
                response = error.response()
            except Refusal as refusal:
                code = "rate_limit_exceeded" if refusal.status == 429 else "unavailable"
                response = ApiError(refusal.status, code, str(refusal)).response()
            except Exception as error:
                logger.exception("An API request failed")
                response = unexpected(error).response()
            response["Access-Control-Allow-Origin"] = "*"
            add_never_cache_headers(response)
            return response

        return login_not_required(csrf_exempt(guarded))

    return decorate


async def _serve(
    view: View, methods: tuple[str, ...], request: HttpRequest, arguments: dict[str, Any]
) -> HttpResponseBase:
    if request.method == "OPTIONS":
        return HttpResponse(status=204, headers=_PREFLIGHT)
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    key = await in_pool(ApiKey.use, secret.strip()) if scheme.lower() == "bearer" else None
    if key is None:
        raise bad_key()
    if methods and request.method not in methods:
        response = ApiError(405, "method_not_allowed", f"Use {' or '.join(methods)} here.").response()
        response["Allow"] = ", ".join(methods)
        return response
    return await view(request, key, **arguments)
