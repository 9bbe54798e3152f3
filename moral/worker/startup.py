"""Loads the council for a worker. Only a worker's own process imports this, for it brings ONNX Runtime."""

from contextlib import ExitStack

from inference import loading
from inference.council import Council


def ready_council() -> Council:
    """Raises ComvasError, having closed whatever it had opened."""
    with ExitStack() as on_failure:
        council = loading.load_council()
        on_failure.callback(council.close)
        council.engine.check()
        council.warm_up()
        on_failure.pop_all()
    return council
