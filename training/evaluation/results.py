"""The figures of an evaluation, as they are saved and reported."""

from collections.abc import Collection
from dataclasses import dataclass, field

from training.evaluation.figures import Figure, Table
from training.evaluation.hearing import Hearings
from training.evaluation.measures import foundation_matrix, measure_council
from training.evaluation.reading import Readings
from training.evaluation.rouge import rouge_tables
from training.evaluation.settings import AGENTS, COUNCILS, ROUGE


@dataclass
class Results:
    """`about` says what was run, and on what. The tables are keyed by system first."""

    about: dict[str, object]
    measures: Table
    matrices: dict[str, Table]
    rouge: Table = field(default_factory=dict)
    rouge_l_lead: Table = field(default_factory=dict)
    judge: dict[str, Figure | None] = field(default_factory=dict)


def measure_all(
    about: dict[str, object], hearings: Hearings, readings: Readings, groups: Collection[str]
) -> Results:
    councils = {system: hearings[system] for system in COUNCILS if system in hearings}
    results = Results(
        about,
        {system: measure_council(heard, readings, groups) for system, heard in councils.items()},
        {
            system: foundation_matrix(heard, readings)
            for system, heard in councils.items()
            if AGENTS in groups
        },
    )
    if ROUGE in groups:
        results.rouge, results.rouge_l_lead = rouge_tables(hearings)
    return results
