"""Log lines that cannot quote a question."""

import logging
import traceback
from typing import Any

from inference.errors import ComvasError


class PrivateFormatter(logging.Formatter):
    """Gives an exception's type and stack but not its message, where libraries quote their input."""

    def formatException(self, exc_info: Any) -> str:
        chain: list[BaseException] = []
        error = exc_info[1]
        while error is not None and error not in chain:
            chain.append(error)
            error = error.__cause__ or error.__context__
        return "\nwhich led to\n".join(_describe(link) for link in reversed(chain))


def _describe(error: BaseException) -> str:
    stack = "".join(traceback.format_tb(error.__traceback__))
    name = f"{type(error).__module__}.{type(error).__qualname__}"
    if isinstance(error, ComvasError):
        return f"{stack}{name}: {error}"
    if isinstance(error, OSError) and error.strerror:
        return f"{stack}{name}: {error.strerror}"
    return stack + name
