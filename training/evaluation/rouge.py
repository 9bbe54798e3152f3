"""ROUGE F1 against the best-matching reference, as the paper reports it."""

from collections.abc import Sequence

import numpy as np
from rouge_score.rouge_scorer import RougeScorer

from inference.sentences import split_sentences
from training.evaluation.figures import Table, estimate
from training.evaluation.hearing import Hearing, Hearings, Primary
from training.evaluation.settings import BASELINES, COUNCILS

VARIANTS = ("rouge1", "rouge2", "rougeL", "rougeLsum")
_SCORER = RougeScorer(list(VARIANTS), use_stemmer=True)


def rouge_tables(hearings: Hearings) -> tuple[Table, Table]:
    """Each system's scores, and each council's paired lead in ROUGE-L over each baseline."""
    scores = {
        system: [_scores(one, [primary.text for primary in one.primaries]) for one in heard]
        for system, heard in hearings.items()
    }
    councils = [system for system in COUNCILS if system in hearings]
    for system in councils:
        if all(one.agents for one in hearings[system]):
            scores[f"{system}, copying the heaviest agent"] = [
                _scores(one, [one.agents[primary.weighing(0)[0]] for primary in one.primaries])
                for one in hearings[system]
            ]
    longest = VARIANTS.index("rougeL")
    return (
        {
            system: {name: estimate(one[:, at] for one in rows) for at, name in enumerate(VARIANTS)}
            for system, rows in scores.items()
        },
        {
            council: {
                baseline: estimate(
                    (ours - theirs)[:, longest]
                    for ours, theirs in zip(scores[council], scores[baseline], strict=True)
                )
                for baseline in BASELINES
                if baseline in hearings
            }
            for council in councils
        },
    )


def _scores(hearing: Hearing, texts: Sequence[str]) -> np.ndarray:
    return np.array([_score(primary, text) for primary, text in zip(hearing.primaries, texts, strict=True)])


def _score(primary: Primary, text: str) -> list[float]:
    best = _SCORER.score_multi(list(map(_a_sentence_a_line, primary.references)), _a_sentence_a_line(text))
    return [best[name].fmeasure for name in VARIANTS]


def _a_sentence_a_line(text: str) -> str:
    """ROUGE-Lsum takes lines for sentences."""
    return "\n".join(split_sentences(text))
