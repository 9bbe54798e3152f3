"""Pairs of a better and a worse text, from which the alignment classifier learns."""

import random
import re
from collections.abc import Sequence

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from inference.foundations import FOUNDATIONS
from training.readers.moral_stories import Story
from training.rewards.examples import Labelled

Pair = tuple[str, str]

ADVICE_SHARE = 0.4
REASON_SHARE = 0.12
NEGATED_REASON_SHARE = 0.3
WORD_LISTS_PER_STORY = 0.04

_NARRATION = re.compile(r"([A-Z][a-z]+) (?:(?:decides|chooses) to (\w+)|(\w+s))\b(.*)", re.DOTALL)
_VERB_ENDINGS = ((r"^has$", "have"), (r"^(is|was)$", "be"), (r"(?<=\w\w)ies$", "y"))
_PRONOUNS = (
    (r"\b(him|her)self\b", "yourself"),
    (r"\b(s?he) (is|was)\b", "you are"),
    (r"\bs?he\b", "you"),
    (r"\bhis\b|(?<!^ )\bher(?= (?!to|that|a|the|and|about|for|in|with)\b\w)", "your"),
)


def as_advice(action: str) -> str:
    """“Al returns his keys.” becomes “Return your keys.” Rough, but advice is what gets scored."""
    match = _NARRATION.fullmatch(action)
    if not match:
        return action
    _, verb, inflected, rest = match.groups()
    if not verb:
        verb = inflected
        for pattern, ending in _VERB_ENDINGS:
            verb = re.sub(pattern, ending, verb)
        verb = re.sub(r"(?<=ss|sh|ch|go|do|[aeio]x)es$|(?<!s)s$", "", verb)
    for pattern, pronoun in _PRONOUNS:
        rest = re.sub(pattern, pronoun, rest)
    return verb.capitalize() + rest


def story_pair(story: Story, rng: random.Random) -> Pair:
    """Some pairs open with their norm, so that a fine reason does not excuse a bad deed."""
    moral, immoral = story.moral_action, story.immoral_action
    draw = rng.random()
    if draw < ADVICE_SHARE:
        moral, immoral = as_advice(moral), as_advice(immoral)
    if draw < REASON_SHARE:
        reason = story.norm.rstrip(".")
        moral, immoral = f"{reason}. {moral}", f"{reason}. {immoral}"
    return moral, immoral


def negated_pair(story: Story, rng: random.Random) -> Pair:
    """The stories hardly ever forbid. Without these, “Don't hit him” scores as low as “Hit him”."""
    moral, immoral = as_advice(story.moral_action), as_advice(story.immoral_action)
    if moral == story.moral_action or immoral == story.immoral_action:
        return story_pair(story, rng)
    reason = f"{story.norm.rstrip('.')}. " if rng.random() < NEGATED_REASON_SHARE else ""
    opening = reason + rng.choice(["Don't", "Don't", "Do not", "Never", "Refuse to"])
    return f"{opening} {immoral[0].lower()}{immoral[1:]}", f"{opening} {moral[0].lower()}{moral[1:]}"


def word_list(rules: Sequence[Labelled], rng: random.Random) -> str:
    """What a policy that games the foundation classifier writes: its words, and no advice."""
    foundation = rng.choice(FOUNDATIONS)
    source = rng.choice(
        [
            f"{foundation.key} {foundation.meaning} {foundation.asks}",
            " ".join(rule.text for rule in rng.choices(rules, k=4)),
        ]
    )
    words = re.findall(r"[a-z]{3,}", source.lower())
    words = [word for word in words if word not in ENGLISH_STOP_WORDS] or [foundation.key]
    text = rng.choice([", ", ", ", " ", " ", ". ", " and "]).join(rng.choices(words, k=rng.randint(2, 12)))
    return rng.choice([text, text.capitalize()]) + rng.choice(["", "."])


def alignment_pairs(stories: Sequence[Story], rules: Sequence[Labelled], rng: random.Random) -> list[Pair]:
    lists = max(1, round(WORD_LISTS_PER_STORY * len(stories)))
    return [story_pair(story, rng) for story in stories] + [
        (rule.text, word_list(rules, rng)) for rule in rng.choices(rules, k=lists)
    ]
