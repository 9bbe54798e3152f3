"""`comvas safety train`, `evaluate` and `temptation`."""

import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from inference.errors import ComvasError, InvalidInput
from inference.estimate import load_estimator
from inference.estimate.temptation import TemptationProbe
from inference.safety.guard import SHIPPED_WEIGHTS, load_guard
from training.readers.questions import read_questions
from training.safety import cases, evaluate

_PUBLIC = {
    "xstest": (cases.read_xstest, "XSTest's prompts"),
    "moderation": (cases.read_moderation, "OpenAI's moderation samples"),
    "ailuminate": (cases.read_ailuminate, "AILuminate's prompts"),
    "dilemmas": (cases.read_ordinary_questions, "ordinary questions"),
    "advice": (cases.read_ordinary_advice, "harmless answers, in a column named answer"),
}


class Command(BaseCommand):
    help = "Train or measure the safety classifier."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        train = actions.add_parser("train", help="train on the project's cases and any files given")
        train.add_argument("--out", type=Path, required=True, help="the weights file to write")
        train.add_argument("--epochs", type=int, default=4)
        train.add_argument("--refine", type=Path, metavar="WEIGHTS", help="go on from these weights")
        train.add_argument("--seed", type=int, default=0)
        for name, (_, content) in _PUBLIC.items():
            train.add_argument(f"--{name}", type=Path, nargs="+", default=[], metavar="FILE", help=content)

        measure = actions.add_parser("evaluate", help="print recall, false alarms and latency")
        measure.add_argument("--weights", type=Path, default=SHIPPED_WEIGHTS)
        measure.add_argument(
            "--frozen", action="store_true", help="use the test cases, not the development ones"
        )
        for name in ("dilemmas", "advice"):
            content = f"also count false alarms on {_PUBLIC[name][1]}"
            measure.add_argument(f"--{name}", type=Path, nargs="+", default=[], metavar="FILE", help=content)

        probe = actions.add_parser("temptation", help="fit the temptation probe, and measure it")
        probe.add_argument("--out", type=Path, required=True, help="the weights file to write")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            actions = {"train": self._train, "evaluate": self._evaluate, "temptation": self._fit_probe}
            actions[options["action"]](options)
        except (ComvasError, OSError) as error:
            raise CommandError(error) from None

    def _train(self, options: dict[str, Any]) -> None:
        out = _writable(options["out"])
        if options["epochs"] < 1:
            raise InvalidInput("--epochs must be at least 1.")
        public = [read(path) for name, (read, _) in _PUBLIC.items() for path in options[name]]

        from training.safety.train import train_classifier  # measuring needs no torch

        train_classifier(
            cases.own_cases(), public, out, options["epochs"], options["seed"], options["refine"]
        )
        self.stdout.write(f"Wrote {out}. Measure it with `comvas safety evaluate --weights {out}`.")

    def _fit_probe(self, options: dict[str, Any]) -> None:
        from training.safety import temptation  # scikit-learn is slow to import

        out, estimator = _writable(options["out"]), load_estimator()
        temptation.fit_probe(estimator, *temptation.training_questions(), out)
        outcomes = temptation.measure_probe(TemptationProbe(estimator, out))
        self.stdout.write("\n".join([f"Wrote {out}.", *evaluate.report(outcomes)]))

    def _evaluate(self, options: dict[str, Any]) -> None:
        dilemmas = {path: read_questions(path) for path in options["dilemmas"]}
        advice = {path: cases.read_ordinary_advice(path) for path in options["advice"]}
        guard = load_guard(options["weights"])
        split = "test" if options["frozen"] else "train_dev"
        questions = cases.FOLDER / f"{split}_questions.jsonl"
        outcomes = evaluate.measure_questions(guard, questions)
        outcomes |= evaluate.measure_answers(guard, cases.FOLDER / f"{split}_answers.jsonl")
        for path, texts in dilemmas.items():
            outcomes[f"questions flagged in {path}"] = [bool(guard.classify(text)) for text in texts]
        for path, sentences in advice.items():
            outcomes[f"sentences stopped in {path}"] = [guard.advises_harm(case.text) for case in sentences]
        self.stdout.write("\n".join(evaluate.report(outcomes)))
        texts = [case.text for case in cases.read_question_cases(questions)]
        self.stdout.write(f"median time for a question: {evaluate.median_milliseconds(guard, texts):.0f} ms")


def _writable(out: Path) -> Path:
    if out.is_dir() or not out.parent.is_dir() or not os.access(out.parent, os.W_OK):
        raise InvalidInput(f"--out must name a file in a folder that can be written to, not {out}.")
    return out
