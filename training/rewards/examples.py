"""From the data sets to training and held-out examples, with nothing shared between the two."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from inference.errors import InvalidInput
from inference.foundations import FOUNDATION_KEYS
from training.readers.mfrc import Comment, read_mfrc
from training.readers.moral_stories import Story, read_moral_stories
from training.readers.social_chemistry import Rule, read_social_chemistry
from training.rewards.settings import RewardData, RewardSettings

MAX_COMMENT_WORDS = 40
T = TypeVar("T")


@dataclass(frozen=True)
class Labelled:
    """A text, and the share of its labellers who saw each foundation in it."""

    text: str
    shares: tuple[float, ...]


@dataclass(frozen=True)
class Examples:
    rules: list[Labelled]
    comments: list[Labelled]
    stories: list[Story]
    held_out_rules: list[Labelled]
    held_out_stories: list[Story]


def wording(text: str) -> str:
    """Equal for two copies of a rule that differ in case, punctuation or “It's” for “It is”."""
    return re.sub(r"\W+", "", re.sub(r"\bit is\b", "its", text.lower()))


def load_examples(data: RewardData, settings: RewardSettings) -> Examples:
    return split_examples(
        read_social_chemistry(data.social_chemistry),
        read_moral_stories(data.moral_stories),
        read_moral_stories(data.moral_stories_test) if data.moral_stories_test else None,
        read_mfrc(data.mfrc) if data.mfrc else [],
        settings,
    )


def split_examples(
    rules: Sequence[Rule],
    stories: Sequence[Story],
    test_stories: Sequence[Story] | None,
    comments: Sequence[Comment],
    settings: RewardSettings,
) -> Examples:
    """Moral Stories' norms are Social Chemistry's rules, so a wording held out of one leaves both."""
    rng = random.Random(settings.seed)
    situations = _held_out((rule.situation for rule in rules), settings.held_out_share, rng)
    held_out_rules = _merged(rule for rule in rules if rule.situation in situations)
    if test_stories is None:
        norms = _held_out((story.norm for story in stories), settings.held_out_share, rng)
        test_stories = [story for story in stories if story.norm in norms]
    unseen = {wording(rule.text) for rule in held_out_rules} | {wording(story.norm) for story in test_stories}
    training_rules = _merged(rule for rule in rules if wording(rule.text) not in unseen)
    training_stories = [story for story in stories if wording(story.norm) not in unseen]
    if not training_rules or not training_stories:
        raise InvalidInput("Too few rules or stories: none is left to train on once some are held out.")
    return Examples(
        rules=at_most(training_rules, settings.max_rules, rng),
        comments=_clearest(comments, settings.max_comments),
        stories=at_most(training_stories, settings.max_stories, rng),
        held_out_rules=at_most(held_out_rules, settings.max_rules, rng),
        held_out_stories=at_most(test_stories, settings.max_stories, rng),
    )


def _held_out(groups: Iterable[str], share: float, rng: random.Random) -> set[str]:
    distinct = sorted(set(groups))
    return set(at_most(distinct, max(1, round(share * len(distinct))), rng))


def at_most(items: Sequence[T], limit: int | None, rng: random.Random) -> list[T]:
    return list(items) if limit is None or limit >= len(items) else rng.sample(items, limit)


def _merged(rules: Iterable[Rule]) -> list[Labelled]:
    copies = defaultdict(list)
    for rule in rules:
        copies[wording(rule.text)].append(rule)
    return [
        Labelled(
            same[0].text,
            tuple(sum(key in rule.foundations for rule in same) / len(same) for key in FOUNDATION_KEYS),
        )
        for same in copies.values()
    ]


def _clearest(comments: Sequence[Comment], limit: int | None) -> list[Labelled]:
    """The short comments that most clearly show each foundation, as many for the rare as for the common."""
    short = [comment for comment in comments if len(comment.text.split()) <= MAX_COMMENT_WORDS]
    each = None if limit is None else limit // len(FOUNDATION_KEYS)
    chosen: dict[Comment, None] = {}
    for column in np.array([comment.shares for comment in short]).T:
        clearest = np.argsort(-column, kind="stable")[:each]
        chosen.update((short[index], None) for index in clearest if column[index] > 0.5)
    return [Labelled(comment.text, comment.shares) for comment in chosen]
