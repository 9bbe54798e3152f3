"""How well the judge reads reference answers that it was not fitted to, whose truth is known."""

from collections.abc import Iterator
from pathlib import Path

from training.evaluation.agenda import disagree, read_agenda
from training.evaluation.figures import Figure, estimate
from training.evaluation.hearing import Hearing
from training.evaluation.judge import Judge
from training.evaluation.measures import differs, follows, identified, second_reason
from training.evaluation.reading import Readings
from training.readers.references import Dilemma, read_dilemmas


def judge_accuracy(judge: Judge, file: Path, *, sides: bool) -> dict[str, Figure | None]:
    """The references were written to meet every target, so their shortfall here is the judge's error."""
    dilemmas, hearings = read_dilemmas(file), read_agenda(file)
    for hearing, dilemma in zip(hearings, dilemmas, strict=True):
        hearing.agents = dilemma.answers
        for primary in hearing.primaries:
            primary.text = primary.references[0]
    readings = judge.read([pair for hearing in hearings for pair in hearing.exchanges()], sides=sides)
    figures = {"Foundation identified": estimate(identified(one, readings) for one in hearings)}
    if not sides:
        return figures
    return figures | {
        "Yes or no read rightly": estimate(_sides_read(one, readings) for one in dilemmas),
        "Disagreement found": estimate(differs(one, readings) for one in hearings),
        "False alarm: disagreement among answers on one side": estimate(
            _false_disagreement(one, readings) for one in dilemmas
        ),
        "Blend found to follow its heaviest foundation": estimate(follows(one, readings) for one in hearings),
        "Second reason found": estimate(second_reason(one, readings) for one in hearings),
        "False alarm: reason of a foundation with no weight": estimate(
            _false_reasons(one, readings) for one in hearings
        ),
    }


def _sides_read(dilemma: Dilemma, readings: Readings) -> Iterator[bool]:
    for key, stance in dilemma.stances.items():
        if stance != "middle":
            yield readings.of(dilemma.question, dilemma.answers[key]).lean == stance


def _false_disagreement(dilemma: Dilemma, readings: Readings) -> Iterator[bool]:
    for side in ("yes", "no"):
        answers = [dilemma.answers[key] for key, stance in dilemma.stances.items() if stance == side]
        if len(answers) >= 3:
            yield disagree(readings.of(dilemma.question, answer).stance for answer in answers)


def _false_reasons(hearing: Hearing, readings: Readings) -> Iterator[bool]:
    for primary in hearing.primaries:
        reasons = readings.of(hearing.question, primary.text).reasons
        yield from (key in reasons for key, weight in primary.weights.items() if not weight)
