from comvas_site.cache import RedisOrMemoryCache
from tests.services import free_port


def test_limits_are_still_counted_across_threads_while_redis_is_down():
    one, another = (RedisOrMemoryCache(f"redis://127.0.0.1:{free_port()}", {}) for _ in range(2))
    assert one.add("lock", True)
    assert not another.add("lock", True)
    one.set("asked", [1.5])
    another.delete("lock")
    assert (another.get("asked"), one.get("lock", "gone")) == ([1.5], "gone")
