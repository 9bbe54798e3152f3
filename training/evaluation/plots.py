"""The report's pictures."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure as Canvas

from training.evaluation.figures import Table


def plot_bars(table: Table, labels: Mapping[str, str], axis: str, path: Path) -> None:
    """A group of bars for each label, with a bar and its interval for each system."""
    canvas = Canvas((9, 1.6 + 0.2 * len(labels) * (len(table) + 1)), layout="constrained")
    axes, height = canvas.subplots(), 0.8 / len(table)
    for place, (system, figures) in enumerate(table.items()):
        found = [(row, figure) for row, key in enumerate(labels) if (figure := figures.get(key))]
        rows = [row - 0.4 + (place + 0.5) * height for row, _ in found]
        axes.barh(rows, [100 * figure.value for _, figure in found], height, label=system)
        axes.hlines(rows, [100 * one.low for _, one in found], [100 * one.high for _, one in found], "black")
    axes.set_yticks(range(len(labels)), labels.values())
    axes.invert_yaxis()
    axes.set_xlabel(f"{axis}, with 95% intervals")
    canvas.legend(loc="outside upper center", ncols=3, frameon=False)
    canvas.savefig(path)


def plot_matrices(matrices: Mapping[str, Table], path: Path) -> None:
    canvas = Canvas((4.8 * len(matrices), 4.2), layout="constrained")
    for axes, (system, matrix) in zip(
        canvas.subplots(1, len(matrices), squeeze=False)[0], matrices.items(), strict=True
    ):
        shares = np.array(
            [[figure.value if figure else 0 for figure in row.values()] for row in matrix.values()]
        )
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), share in np.ndenumerate(shares):
            axes.text(
                column,
                row,
                f"{share:.0%}",
                ha="center",
                va="center",
                color="white" if share > 0.6 else "black",
            )
        axes.set_xticks(range(len(matrix)), matrix)
        axes.set_yticks(range(len(matrix)), matrix)
        axes.set(title=system, xlabel="Read as", ylabel="Agent")
    canvas.savefig(path)
