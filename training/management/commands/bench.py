"""`comvas bench`: time consultations, or measure the embedded engine's distance from fp32."""

import json
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from inference import config
from inference.bundle import find_bundle
from inference.errors import ComvasError
from training.bench.cases import CASES
from training.bench.speed import TRANSFORMERS, measure_speed
from training.data import DILEMMAS
from training.readers.questions import read_questions

_FIDELITY_QUESTIONS = 66


class Command(BaseCommand):
    help = "Time the reference job and real consultations on this machine."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--cases", nargs="+", choices=CASES, default=list(CASES), help="Default: all.")
        either = parser.add_mutually_exclusive_group().add_argument
        either("--peer", metavar="URL", help=f"Compare with a llama.cpp or vLLM server, or “{TRANSFORMERS}”.")
        either("--fidelity", action="store_true", help="Measure KL from fp32 instead (12 GB).")
        add("--json", action="store_true", help="Print only JSON.")

    def handle(self, *args: Any, **options: Any) -> None:
        questions = read_questions(DILEMMAS / "test.jsonl")
        try:
            if options["fidelity"]:
                figures = _fidelity(questions)
            else:
                cases = list(dict.fromkeys(options["cases"]))
                figures = _rounded(measure_speed(questions, cases, options["peer"]))
        except ComvasError as error:
            raise CommandError(error) from None
        self.stdout.write(json.dumps(figures) if options["json"] else "\n".join(_lines(figures)))


def _fidelity(questions: list[str]) -> dict[str, Any]:
    from training.bench.fidelity import measure_fidelity  # keeps torch out of the timed process

    model = config.model_name()
    bundle = find_bundle(model, config.bundle_folder())
    return measure_fidelity(model, bundle, questions[:_FIDELITY_QUESTIONS])


def _rounded(figure: Any) -> Any:
    if isinstance(figure, dict):
        return {name: _rounded(value) for name, value in figure.items()}
    return round(figure, 2) if isinstance(figure, float) else figure


def _lines(figures: dict[str, Any], indent: str = "") -> list[str]:
    lines = []
    for name, value in figures.items():
        label = indent + name.replace("_", " ")
        if isinstance(value, dict):
            lines += ["", label, *_lines(value, "  ")]
        else:
            lines.append(f"{label:24}{(', '.join(value) or 'none') if isinstance(value, list) else value}")
    return lines
