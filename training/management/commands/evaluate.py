"""`comvas evaluate`: measure the council against its baselines."""

from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from inference import config
from inference.errors import ComvasError
from training.evaluation.settings import MEASURES, SYSTEMS, EvaluationSettings


class Command(BaseCommand):
    help = "Measure the council against its baselines, and write a report. Run it again to resume."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        add, default = parser.add_argument, EvaluationSettings()
        add(
            "--file",
            type=Path,
            default=default.file,
            help="MIC.csv, or questions and references (default: the test dilemmas).",
        )
        add("--reworded", type=Path, default=default.reworded, help="A table of question and reworded.")
        add("--output", type=Path, help="The run's folder (default: evaluation in the data folder).")
        add("--questions", type=int, metavar="N", help="Use only the first N that are not flagged.")
        add("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
        add("--measures", nargs="+", choices=MEASURES, default=(), help="Default: all that the file allows.")
        add("--seed", type=int, default=default.seed)
        add(
            "--personal",
            type=Path,
            nargs="+",
            metavar="FOLDER",
            help="Evaluate these personal models, from `train personal`, in place of the council.",
        )
        add("--score-sheet", type=Path, metavar="SHEET", help="Score a filled blind sheet, and run nothing.")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["questions"] is not None and options["questions"] < 1:
            raise CommandError("--questions must be at least 1.")
        folder = options["output"] or config.home() / "evaluation"
        try:
            sheet = options["score_sheet"]
            written = [_score(sheet, folder)] if sheet else _evaluate(options, folder)
        except (ComvasError, OSError) as error:
            raise CommandError(error) from None
        for path in written:
            self.stdout.write(f"Wrote {path}")


def _evaluate(options: dict[str, Any], folder: Path) -> list[Path]:
    # Imported here, so that --help does not wait for torch.
    from inference.council import Council
    from inference.estimate import load_estimator
    from inference.estimate.temptation import TemptationProbe
    from inference.loading import load_engine
    from inference.safety.guard import load_guard
    from training.evaluation.judge import Judge
    from training.evaluation.personal.run import PersonalEvaluation
    from training.evaluation.run import Evaluation

    chosen = {name: options[name] for name in ("file", "reworded", "questions", "seed")}
    settings = EvaluationSettings(
        **chosen, systems=tuple(options["systems"]), measures=tuple(options["measures"])
    )
    evaluation = (
        PersonalEvaluation(options["personal"], settings, folder / "personal")
        if options["personal"]
        else Evaluation(settings, folder)
    )
    engine, bundle = load_engine()
    with closing(engine):
        # With no estimates and no other base models, since no measure uses them.
        council = Council(engine, bundle, load_guard(), is_tempting=TemptationProbe(load_estimator()))
        return evaluation.run(council, Judge())


def _score(sheet: Path, folder: Path) -> Path:
    from training.evaluation.blind import score_sheet
    from training.evaluation.report import write_report

    return write_report(score_sheet(sheet, folder), folder / "blind")
