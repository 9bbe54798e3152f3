"""Times each command as a process of its own, at one size and at ten times that.

    python -m benchmarks.commands [WORDS …]

`ask` and `serve` use the default model. Training and evaluation use the small one, to end in minutes.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from inference import config
from tests import served
from tests.services import Postgres
from training.data import DILEMMAS
from training.readers.questions import read_questions

Cost = tuple[float, float]  # seconds, and peak gigabytes
SMALL = {"COMVAS_MODEL": config.SMALL_MODEL}


def comvas(home: Path, *arguments: Any, until: str = "", **variables: str) -> Cost:
    """To its end, or until it prints `until`."""
    start, printed = time.perf_counter(), []
    process = subprocess.Popen(
        [*served.REAL, *map(str, arguments)],
        env=served.environment(home, **variables),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    for line in process.stdout:
        printed.append(line)
        if until and until in line:
            process.kill()
            break
    seconds = time.perf_counter() - start
    _, status, usage = os.wait4(process.pid, 0)
    if status and not (until and until in printed[-1]):
        print(f"  comvas {arguments[0]} ended with: {printed[-1].strip()}")
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def questions(home: Path, count: int) -> Path:
    """The training dilemmas that are no emergency come last."""
    texts = islice(cycle(reversed(read_questions(DILEMMAS / "train.jsonl"))), count)
    (file := home / "questions.txt").write_text("".join(f"{at}. {one}\n" for at, one in enumerate(texts)))
    return file


def filled(home: Path, count: int) -> Path:
    if not (home / "comvas.sqlite3").exists():
        comvas(home, "migrate")
        comvas(home, "shell", "-c", f"from benchmarks.pages.fill import fill; fill({count})")
    return home


def import_sqlite(home: Path, count: int) -> Cost:
    with Postgres() as postgres:
        return comvas(filled(home, count), "import_sqlite", home, DATABASE_URL=postgres.url)


def train(stage: str) -> Callable[[Path, int], Cost]:
    return lambda home, count: comvas(
        home, "train", stage, "--model", config.SMALL_MODEL, "--questions", questions(home, count)
    )


def train_personal(home: Path, steps: int) -> Cost:
    comvas(home, "train", "agents", "--preset=smoke", "--rl-steps=0")
    return comvas(
        home, "train", "personal", "--preset=smoke", "--profile=care=5,loyalty=2", "--rl-steps", steps
    )


CASES: dict[str, tuple[int, Callable[[Path, int], Cost]]] = {
    "ask --file --json, questions": (
        1,
        lambda home, n: comvas(home, "ask", "--json", "--file", questions(home, n)),
    ),
    "serve, stored consultations": (
        10_000,
        lambda home, n: comvas(filled(home, n), "serve", "--port=0", until="Ctrl-C"),
    ),
    "import_sqlite, consultations": (10_000, import_sqlite),
    "safety evaluate, dilemmas": (
        200,
        lambda home, n: comvas(home, "safety", "evaluate", "--dilemmas", questions(home, n)),
    ),
    "evaluate, questions": (2, lambda home, n: comvas(home, "evaluate", "--questions", n, **SMALL)),
    "train agents, questions": (4, train("agents")),
    "train aggregator, questions": (4, train("aggregator")),
    "train personal, steps": (1, train_personal),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "words", nargs="*", default=[""], help="only the cases with one of these in their name"
    )
    words = parser.parse_args().words
    (models := config.home() / "models").mkdir(exist_ok=True)
    for name in [one for one in os.environ if one.startswith(("COMVAS_", "DATABASE_URL", "REDIS_URL"))]:
        del os.environ[name]  # Made-up rows must never reach a real site.
    with tempfile.TemporaryDirectory() as folder:
        homes = {factor: Path(folder) / str(factor) for factor in (1, 10)}
        for home in homes.values():
            home.mkdir()
            (home / "models").symlink_to(models)
        for name, (size, run) in CASES.items():
            for factor, home in homes.items() if any(word in name for word in words) else ():
                seconds, gigabytes = run(home, size * factor)
                print(f"{name:32}{size * factor:>8,}{seconds:8.1f} s{gigabytes:6.2f} GB", flush=True)


if __name__ == "__main__":
    main()
