"""Pairs of opposed profiles for one question, so that only the profile can explain the advice."""

import random
from collections.abc import Mapping
from itertools import combinations

from inference.profile import MAX_WEIGHT, Profile
from training.aggregator.advice import advice_of, overlap


def opposed_profiles(answers: Mapping[str, str], chance: random.Random) -> list[Profile]:
    """Two profiles, led by agents whose advice differs. Some have ties, equal weights or one value only."""
    pairs = chance.sample(list(combinations(answers, 2)), min(3, len(answers) - 1))
    one, other = min(pairs, key=lambda pair: overlap(*(advice_of(answers[key]) for key in pair)))
    return [led_by(one, other, list(answers), chance), led_by(other, one, list(answers), chance)]


def led_by(lead: str, rival: str, keys: list[str], chance: random.Random) -> Profile:
    top = chance.choice((MAX_WEIGHT, MAX_WEIGHT, 4))
    rest = [key for key in keys if key != lead]
    second = rival if chance.random() < 0.6 else chance.choice(rest)
    shapes = {
        "second value": {lead: top, second: chance.randint(3, top - 1)},
        "all five": {key: chance.randint(0, top - 1) for key in rest} | {lead: top},
        "faint second": {lead: top, second: chance.randint(1, 2)},
        "one value": {lead: top},
        "tie": {lead: top, second: top, chance.choice(rest): top} if top == 4 else {lead: top, second: top},
        "equal": dict.fromkeys(keys, 3),
    }
    return Profile(chance.choices(list(shapes.values()), weights=(38, 22, 6, 8, 14, 12))[0])
