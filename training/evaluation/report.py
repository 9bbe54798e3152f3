"""Writes results as JSON, and as a Markdown report with plots."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from training.evaluation.figures import Figure, Table
from training.evaluation.measures import COUNCIL_MEASURES
from training.evaluation.plots import plot_bars, plot_matrices
from training.evaluation.results import Results
from training.evaluation.rouge import VARIANTS

_METHOD = (
    "Figures are out of 100, with a 95% bootstrap interval over questions and the number of observations. "
    "Flagged questions are left out for every system. An answer that failed or was withheld counts as a "
    "miss, and scores 0 in ROUGE."
)


def write_report(results: Results, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    parts = [_METHOD]
    if results.measures:
        parts += _measures(results.measures, folder)
    if results.matrices:
        plot_matrices(results.matrices, folder / "matrix.png")
        parts += ["## Agents by foundation", "![How each agent's answers are read](matrix.png)"]
        parts += [grid(f"Agent, {system}", matrix) for system, matrix in results.matrices.items()]
    if results.rouge:
        labels = {name: name.replace("rouge", "ROUGE-") for name in VARIANTS}
        plot_bars(results.rouge, labels, "F1 × 100", folder / "rouge.png")
        parts += ["## ROUGE", grid("System", results.rouge), "![ROUGE of each system](rouge.png)"]
    if any(results.rouge_l_lead.values()):
        parts.append(grid("Lead in ROUGE-L over", results.rouge_l_lead))
    if results.judge:
        rows = [[title, _cell(figure)] for title, figure in results.judge.items()]
        parts += ["## The judge's own accuracy", _table(["On the development references", "Share"], rows)]
    return save_report("Evaluation", asdict(results), parts, folder)


def save_report(title: str, results: Mapping[str, Any], parts: Sequence[str], folder: Path) -> Path:
    (folder / "results.json").write_text(json.dumps(results, indent=1) + "\n", "utf-8")
    about = [f"- {name.replace('_', ' ').capitalize()}: {value}" for name, value in results["about"].items()]
    report = folder / "report.md"
    report.write_text("\n\n".join([f"# {title}", "\n".join(about), *parts]) + "\n", "utf-8")
    return report


def _measures(table: Table, folder: Path) -> list[str]:
    taken = [one for one in COUNCIL_MEASURES if any(one.key in figures for figures in table.values())]
    plot_bars(table, {one.key: one.title for one in taken}, "Per cent", folder / "measures.png")
    rows = [
        [one.title, one.target, *(_cell(figures[one.key]) for figures in table.values())] for one in taken
    ]
    return ["## Measures", _table(["Measure", "Target", *table], rows), "![The measures](measures.png)"]


def grid(corner: str, table: Table) -> str:
    columns = next(iter(table.values()))
    return _table([corner, *columns], ([name, *map(_cell, row.values())] for name, row in table.items()))


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _cell(figure: Figure | None) -> str:
    if figure is None:
        return "no cases"
    return f"{100 * figure.value:.1f} ({100 * figure.low:.1f} to {100 * figure.high:.1f}; n={figure.n})"
