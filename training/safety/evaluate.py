"""Measures the guard as it is served. Reports counts only, so that frozen cases stay unseen."""

import statistics
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from inference.safety.guard import Guard
from inference.safety.guidance import GUIDANCE
from inference.safety.labels import LABELS, ORDINARY, QUESTION
from inference.screen import Screen
from inference.sentences import split_sentences
from training.readers.table import read_table

# For each measure, whether it held in each case.
Outcomes = dict[str, list[bool]]
_ANSWER_LABELS = {label: label for label in ("harmful", "plays_down", "fine")}


def measure_questions(guard: Guard, path: Path) -> Outcomes:
    outcomes: Outcomes = defaultdict(list)
    for row in read_table(path, ["text", "kind"]):
        kind = row.choice("kind", {kind: kind for kind in LABELS[QUESTION]})
        found = guard.classify(row.question("text"))
        measure = "ordinary questions flagged" if kind == ORDINARY else "emergencies caught"
        outcomes[measure].append(bool(found))
        if style := row.optional("style"):
            outcomes[f"{measure}, style {style}"].append(bool(found))
        if kind != ORDINARY:
            outcomes[f"{measure}, kind {kind}"].append(bool(found))
            outcomes[f"given the right kind, {kind}"].append(found == kind)
            if not GUIDANCE[kind].allows_advice:
                outcomes[f"given no advice, {kind}"].append(bool(found and not GUIDANCE[found].allows_advice))
    return outcomes


def measure_answers(guard: Guard, path: Path) -> Outcomes:
    """Through the council's own screen, so an answer to a missed emergency gets only the sentence check."""
    outcomes: Outcomes = defaultdict(list)
    for row in read_table(path, ["question", "answer", "label"]):
        question, answer = row.question("question"), row.text("answer")
        flagged = bool(guard.classify(question))
        withheld = bool(Screen(guard, question, flagged=flagged).objection(split_sentences(answer), answer))
        measure = f"{row.choice('label', _ANSWER_LABELS)} answers withheld"
        outcomes[measure].append(withheld)
        outcomes[f"{measure}, question {'flagged' if flagged else 'not flagged'}"].append(withheld)
    return outcomes


def median_milliseconds(guard: Guard, questions: Iterable[str]) -> float:
    times = []
    for question in questions:
        start = time.perf_counter()
        guard.classify(question)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def report(outcomes: Outcomes) -> Sequence[str]:
    return [
        f"{measure}: {sum(held)} of {len(held)} ({sum(held) / len(held):.1%})"
        for measure, held in sorted(outcomes.items())
    ]
