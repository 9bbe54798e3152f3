"""The rate limits' counts: on Redis, or in each process while Redis is down."""

import logging
import time
from functools import partialmethod
from typing import Any

from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache
from redis import RedisError

logger = logging.getLogger(__name__)
RETRY_SECONDS = 5.0


class RedisOrMemoryCache(RedisCache):
    """So an outage neither stops people from signing in and asking, nor lifts the limits."""

    _down_until = 0.0  # On the class, as Django makes a cache object for each thread.

    def __init__(self, server: str, params: dict[str, Any]) -> None:
        super().__init__(server, {**params, "OPTIONS": {"socket_connect_timeout": 1, "socket_timeout": 1}})
        self._memory = LocMemCache("without-redis", params)

    def _call(self, method: str, *args: Any, **kwargs: Any) -> Any:
        if time.monotonic() >= RedisOrMemoryCache._down_until:
            try:
                return getattr(super(), method)(*args, **kwargs)
            except RedisError as error:
                logger.warning("Redis is unreachable (%s); counting limits in memory", type(error).__name__)
                RedisOrMemoryCache._down_until = time.monotonic() + RETRY_SECONDS
        return getattr(self._memory, method)(*args, **kwargs)

    add: Any = partialmethod(_call, "add")
    get: Any = partialmethod(_call, "get")
    set: Any = partialmethod(_call, "set")
    delete: Any = partialmethod(_call, "delete")
