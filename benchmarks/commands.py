"""Times each command as a process of its own, at one size and at ten times that.

    python -m benchmarks.commands [WORDS …]

Those that serve use the default model. Training and evaluation use the small one, to end in minutes.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.scratch import forget_site, new_home
from inference import config
from tests import served
from tests.services import Postgres, Redis
from tests.training.samples import SAMPLES
from training.data import DILEMMAS
from training.readers.questions import read_questions
from training.records import append_records, read_records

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


def start(command: str, until: str, *arguments: str) -> Callable[[Path, int], Cost]:
    def run(home: Path, count: int) -> Cost:
        with Redis() as redis:
            return comvas(filled(home, count), command, *arguments, until=until, REDIS_URL=redis.url)

    return run


def train_rewards(home: Path, count: int) -> Cost:
    """On `count` rules and as many stories, which are the test samples with a number added."""
    options = []
    for name, texts in ("social_chemistry.tsv", ["rot"]), ("moral_stories.jsonl", ["norm", "moral_action"]):
        rows = islice(cycle(sample_rows(SAMPLES / name)), count)
        numbered = [row | {key: f"{row[key]} ({at})" for key in texts} for at, row in enumerate(rows)]
        append_records(file := (home / name).with_suffix(".jsonl"), numbered)
        options += [f"--{file.stem.replace('_', '-')}", file]
    return comvas(home, "train", "rewards", "--output", home / "rewards", *options)


def sample_rows(file: Path) -> list[dict[str, Any]]:
    if file.suffix == ".jsonl":
        return list(read_records(file))
    return list(csv.DictReader(file.read_text().splitlines(), delimiter="\t"))


def train_safety(home: Path, count: int) -> Cost:
    out = home / "safety.safetensors"
    return comvas(home, "safety", "train", "--epochs=1", "--out", out, "--dilemmas", questions(home, count))


def train(stage: str) -> Callable[[Path, int], Cost]:
    return lambda home, count: comvas(
        home, "train", stage, "--model", config.SMALL_MODEL, "--questions", questions(home, count)
    )


def train_guesser(home: Path, count: int) -> Cost:
    """With models of its own, since the guesser is saved among them."""
    (own := home / "guesser").mkdir()
    return train("guesser")(own, count)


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
    "web, stored consultations": (10_000, start("web", "Serving on", "--port=0")),
    "worker, stored consultations": (10_000, start("worker", "is ready")),
    "trainer, stored consultations": (10_000, start("trainer", "is ready")),
    "import_sqlite, consultations": (10_000, import_sqlite),
    "safety evaluate, dilemmas": (
        200,
        lambda home, n: comvas(home, "safety", "evaluate", "--dilemmas", questions(home, n)),
    ),
    "evaluate, questions": (2, lambda home, n: comvas(home, "evaluate", "--questions", n, **SMALL)),
    "train agents, questions": (4, train("agents")),
    "train aggregator, questions": (4, train("aggregator")),
    "train personal, steps": (1, train_personal),
    "train guesser, questions": (4, train_guesser),
    "train rewards, rules": (100, train_rewards),
    "safety train, dilemmas": (200, train_safety),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "words", nargs="*", default=[""], help="only the cases with one of these in their name"
    )
    words = parser.parse_args().words
    with tempfile.TemporaryDirectory() as folder:
        homes = {factor: new_home(Path(folder) / str(factor)) for factor in (1, 10)}
        forget_site()
        for name, (size, run) in CASES.items():
            for factor, home in homes.items() if any(word in name for word in words) else ():
                seconds, gigabytes = run(home, size * factor)
                print(f"{name:32}{size * factor:>8,}{seconds:8.1f} s{gigabytes:6.2f} GB", flush=True)


if __name__ == "__main__":
    main()
