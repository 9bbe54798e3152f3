"""`comvas bench`: time consultations, or measure the embedded engine's distance from fp32."""

import json
import time
from argparse import ArgumentParser
from contextlib import closing
from dataclasses import asdict
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from inference import config
from inference.bundle import find_bundle
from inference.errors import ComvasError
from inference.loading import load_council
from inference.question import MAX_QUESTION_CHARS
from training.bench.consultations import joined, time_consultations
from training.data import DILEMMAS
from training.readers.questions import read_questions


class Command(BaseCommand):
    help = "Time consultations on this machine."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--fidelity", action="store_true", help="Measure KL from fp32 instead (12 GB).")
        parser.add_argument("--json", action="store_true", help="Print only JSON.")

    def handle(self, *args: Any, **options: Any) -> None:
        questions = read_questions(DILEMMAS / "test.jsonl")
        try:
            figures = _fidelity(questions) if options["fidelity"] else _speed(questions)
        except ComvasError as error:
            raise CommandError(error) from None
        if options["json"]:
            self.stdout.write(json.dumps(figures))
        else:
            self.stdout.write("\n".join(f"{name}: {value}" for name, value in figures.items()))


def _fidelity(questions: list[str]) -> dict[str, Any]:
    from training.bench.fidelity import measure_fidelity  # keeps torch out of the timed process

    model = config.model_name()
    return measure_fidelity(model, find_bundle(model, config.bundle_folder()), questions[:54])


def _speed(questions: list[str]) -> dict[str, Any]:
    cases = {
        "usual": (questions[1:6], 1),
        "usual_4_users": (questions[6:10], 4),
        "usual_16_users": (questions[10:26], 16),
        "1000_characters": ([joined(questions, 1000)], 1),
        "length_limit": ([joined(questions[:50], MAX_QUESTION_CHARS)], 1),
    }
    start = time.perf_counter()
    with closing(load_council()) as council:
        figures: dict[str, Any] = {"load_seconds": round(time.perf_counter() - start, 2)}
        time_consultations(council, questions[:1], 1)  # reads the fixed preambles
        return figures | {name: asdict(time_consultations(council, *case)) for name, case in cases.items()}
