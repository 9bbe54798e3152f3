"""The most memory that this process holds while something runs."""

import threading
from collections.abc import Callable
from typing import TypeVar

import psutil

Result = TypeVar("Result")
_SAMPLE_SECONDS = 0.1


def with_peak_gigabytes(run: Callable[[], Result]) -> tuple[Result, float]:
    """Resident memory, mapped files included."""
    process, done, samples = psutil.Process(), threading.Event(), []

    def sample() -> None:
        while not done.wait(_SAMPLE_SECONDS):
            samples.append(process.memory_info().rss)

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        result = run()
    finally:
        done.set()
        sampler.join()
    return result, max([*samples, process.memory_info().rss]) / 1e9
