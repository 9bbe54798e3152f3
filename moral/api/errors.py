from typing import Any

from django.http import JsonResponse

from inference.errors import ComvasError

_TYPES = {401: "authentication_error", 429: "rate_limit_error"}


class ApiError(ComvasError):
    """A refusal or a failure, in OpenAI's shape."""

    def __init__(self, status: int, code: str, message: str, param: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.param = param

    def body(self) -> dict[str, Any]:
        kind = _TYPES.get(self.status, "server_error" if self.status >= 500 else "invalid_request_error")
        return {"error": {"message": str(self), "type": kind, "param": self.param, "code": self.code}}

    def response(self) -> JsonResponse:
        headers = {"WWW-Authenticate": "Bearer"} if self.status == 401 else {}
        return JsonResponse(self.body(), status=self.status, headers=headers)


def bad_key() -> ApiError:
    return ApiError(
        401,
        "invalid_api_key",
        "The API key is missing, wrong or revoked. Make one on your account page, and send it as "
        "“Authorization: Bearer KEY”.",
    )


def unexpected(error: Exception) -> ApiError:
    return ApiError(500, "server_error", f"The server met an unexpected fault ({type(error).__name__}).")
