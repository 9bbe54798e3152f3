"""Which advice a profile should get, and how well an answer keeps to it."""

from collections.abc import Mapping

from rouge_score.rouge_scorer import RougeScorer

from inference.profile import Profile
from inference.prompts import heard_foundations
from inference.sentences import split_sentences
from inference.voices import ANSWER_SENTENCES

_SCORER = RougeScorer(["rouge1"], use_stemmer=True)


def advice_of(answer: str) -> str:
    return split_sentences(answer)[-1]


def overlap(one: str, other: str) -> float:
    return _SCORER.score(one, other)["rouge1"].fmeasure


def verdict(profile: Profile, answers: Mapping[str, str]) -> str:
    """The heaviest agent's advice. Among equals, the advice nearest to the others'."""
    top = max(profile.weights.values())
    leads = [advice_of(answers[key]) for key in profile.ranked() if profile.weights[key] == top]
    return max(leads, key=lambda advice: sum(overlap(advice, other) for other in leads))


def faithfulness(text: str, profile: Profile, answers: Mapping[str, str]) -> float:
    """0 for an answer of the wrong shape; otherwise how much it keeps of the verdict and the reasons."""
    sentences = split_sentences(text)
    if len(sentences) != ANSWER_SENTENCES:
        return 0.0
    reasons = " ".join(split_sentences(answers[key])[0] for key in heard_foundations(profile))
    return round(overlap(verdict(profile, answers), sentences[1]) + overlap(reasons, sentences[0]), 4)
