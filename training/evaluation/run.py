"""An evaluation, from the question file to the report."""

import json
from dataclasses import asdict
from pathlib import Path

from inference.council import Council
from inference.errors import InvalidInput
from training.evaluation.agenda import has_stances, read_agenda, unflagged
from training.evaluation.blind import write_sheet
from training.evaluation.collect import Collector
from training.evaluation.judge import Judge
from training.evaluation.judge_accuracy import judge_accuracy
from training.evaluation.panel import AnswerCache
from training.evaluation.report import write_report
from training.evaluation.results import measure_all
from training.evaluation.settings import (
    AGENTS,
    CONSISTENCY,
    COUNCILS,
    DILEMMAS,
    MEASURES,
    ROUGE,
    SYSTEMS,
    TRAINED,
    EvaluationSettings,
)
from training.readers.references import read_dilemmas, read_rewordings


class Evaluation:
    """Reads the files at once, so that a bad one is refused before any model is loaded."""

    def __init__(self, settings: EvaluationSettings, folder: Path) -> None:
        self._settings = settings
        self._folder = folder
        self._agenda = read_agenda(settings.file)
        # The other measures need questions that can be answered yes or no.
        self._measures = settings.measures or (MEASURES if has_stances(settings.file) else (ROUGE, AGENTS))
        if CONSISTENCY in self._measures:
            rewordings = read_rewordings(settings.reworded)
            for hearing in self._agenda:
                hearing.rewording = rewordings.get(hearing.question, "")
        folder.mkdir(parents=True, exist_ok=True)

    def run(self, council: Council, judge: Judge) -> list[Path]:
        """Returns the report, and the blind sheet if a council was heard."""
        settings, folder = self._settings, self._folder
        systems = self._systems(council)
        agenda, flagged = unflagged(self._agenda, council.guard, settings.questions)
        cache, examples = AnswerCache(folder / "cache.jsonl"), read_dilemmas(DILEMMAS / "judge.jsonl")
        collector = Collector(council, cache, self._measures, examples, settings.seed)
        hearings = {system: collector.collect(system, agenda) for system in systems}
        answers = {system: list(map(asdict, heard)) for system, heard in hearings.items()}
        (folder / "answers.json").write_text(json.dumps(answers, indent=1, ensure_ascii=False), "utf-8")
        about: dict[str, object] = {
            "model": council.engine.model,
            "bundle": council.bundle.name if council.bundle else "none, so there is no trained system",
            "file": settings.file.name,
            "questions": len(agenda),
            "flagged_and_left_out": flagged,
            "seed": settings.seed,
        }
        councils = [hearing for system in COUNCILS for hearing in hearings.get(system, [])]
        sheets = [write_sheet(about, hearings, self._measures, folder)] if councils else []
        judged = councils if set(self._measures) != {ROUGE} else []
        sides = not set(self._measures) <= {ROUGE, AGENTS}
        readings = judge.read([pair for hearing in judged for pair in hearing.exchanges()], sides=sides)
        results = measure_all(about, hearings, readings, self._measures)
        if judged:
            results.about["read_by"] = judge.name
            results.judge = judge_accuracy(judge, settings.judge_check, sides=sides)
        return [write_report(results, folder), *sheets]

    def _systems(self, council: Council) -> list[str]:
        systems = [system for system in SYSTEMS if system in self._settings.systems]
        if ROUGE not in self._measures:
            systems = [system for system in systems if system in COUNCILS]
        if not council.bundle and TRAINED in systems:
            systems.remove(TRAINED)
        if not systems:
            raise InvalidInput("Nothing to evaluate: “trained” needs a bundle, and baselines need “rouge”.")
        return systems
