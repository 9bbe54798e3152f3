"""Each of the dashboard's panels: a sentence, a chart, and the chart's numbers as a table."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
from django.template.defaultfilters import pluralize

from inference.events import ALL_VOICES
from inference.foundations import FOUNDATIONS
from inference.profile import MAX_WEIGHT
from moral.admin.dashboard import charts
from moral.admin.dashboard.figures import STAGES, Figures
from moral.admin.names import FLAGS, VOICE_NAMES
from moral.models import Rating

SCORES = range(1, 6)
BANDS = 10
FEWEST_TO_CORRELATE = 10


@dataclass(frozen=True)
class Panel:
    """With no data it has no chart, and its sentence says why."""

    title: str
    sentence: str
    chart: str = ""
    head: Sequence[str] = ()
    rows: Sequence[Sequence[Any]] = ()
    method: str = ""


def use(figures: Figures) -> Panel:
    if not (total := figures.asked.total()):
        return Panel("Use", "Nobody asked a question in this period.")
    people = f"{figures.people:,} {pluralize(figures.people, 'person,people')}"
    return _daily("Use", f"{_some(total, 'consultation')} by {people}.", figures.days, figures.asked)


def failures(figures: Figures) -> Panel:
    if not (total := figures.failed.total()):
        return Panel("Failures", "No consultation failed in this period.")
    share = total / max(figures.asked.total(), total)
    return _daily(
        "Failures", f"{_some(total, 'consultation')} failed: {share:.1%}.", figures.days, figures.failed
    )


def latency(figures: Figures) -> Panel:
    waits = {name: seconds for stage, name in STAGES.items() if (seconds := figures.seconds_until(stage))}
    if not waits:
        return Panel("Latency", "No question was answered in this period.")
    marks = {name: np.percentile(seconds, [50, 95], method="inverted_cdf") for name, seconds in waits.items()}
    bars = [
        (f"{name}, {mark}", seconds, f"{seconds:,.1f} s")
        for name, pair in marks.items()
        for mark, seconds in zip(("median", "95th percentile"), pair, strict=True)
    ]
    return Panel(
        "Latency",
        f"Seconds from joining the queue, for {_some(max(map(len, waits.values())), 'answered question')}.",
        charts.bars(bars),
        ("Seconds until", "Median", "95th percentile"),
        [(name, *(f"{seconds:,.1f}" for seconds in pair)) for name, pair in marks.items()],
        "Without what-ifs and flagged questions.",
    )


def safety_flags(figures: Figures) -> Panel:
    if not (total := figures.flags.total()):
        return Panel("Safety flags", "No question was flagged in this period.")
    rows = [(name, figures.flags[kind], f"{figures.flags[kind]:,}") for kind, name in FLAGS.items()]
    return Panel(
        "Safety flags",
        f"{_some(total, 'consultation')} flagged.",
        charts.bars(rows),
        ("Flag", "Consultations"),
        [(name, words) for name, _, words in rows],
        "A flag is a classifier’s guess, and alerts nobody.",
    )


def profiles(figures: Figures) -> Panel:
    if not (used := figures.profiles()):
        return Panel("Spread of profiles", "No profile was used in this period.")
    weights = range(MAX_WEIGHT + 1)
    across, points, means, rows = {}, [], [], []
    for place, (foundation, given) in enumerate(zip(FOUNDATIONS, zip(*used, strict=True), strict=True)):
        x, mean = (place + 0.5) / len(FOUNDATIONS), statistics.fmean(given)
        nearest = [math.floor(weight + 0.5) for weight in given]
        across[x] = foundation.name
        points += [(x, weight / MAX_WEIGHT) for weight in nearest]
        means.append((x, mean / MAX_WEIGHT))
        rows.append((foundation.name, *map(nearest.count, weights), f"{mean:.1f}"))
    return Panel(
        "Spread of profiles",
        f"The weights of {_some(len(used), 'profile')} in use.",
        charts.dots(across, {weight / MAX_WEIGHT: str(weight) for weight in weights}, points, means),
        ("Profiles at weight", *map(str, weights), "Mean"),
        rows,
        "A larger dot is more profiles, and a dash is the mean. A person’s profile counts once, however "
        "often they use it.",
    )


def mean_ratings(figures: Figures) -> Panel:
    given = defaultdict(list)
    for rating in sorted(figures.ratings, key=lambda rating: ALL_VOICES.index(rating.voice)):
        for aspect in Rating.ASPECTS:
            if score := getattr(rating, aspect):
                given[rating.voice, aspect].append(score)
    if not given:
        return Panel("Ratings", "Nobody rated an answer in this period.")
    bars, rows = [], []
    for aspect in Rating.ASPECTS:
        name = aspect.replace("_", " ").capitalize()
        by_voice = {voice: scores for (voice, rated), scores in given.items() if rated == aspect}
        for voice, scores in by_voice.items():
            rows.append((f"{name}: {VOICE_NAMES[voice]}", len(scores), _mean(scores)))
        if scores := [score for scores in by_voice.values() for score in scores]:
            bars.append(
                (name, statistics.fmean(scores), f"{_mean(scores)} from {_some(len(scores), 'rating')}")
            )
    return Panel(
        "Ratings",
        f"Mean scores from 1 to 5, for {_some(len(figures.ratings), 'rated answer')}.",
        charts.bars(bars, most=max(SCORES)),
        ("Aspect and answer", "Ratings", "Mean"),
        rows,
        "People choose whether to rate, so these may not speak for everyone.",
    )


def engagement(figures: Figures) -> Panel:
    title = "Engagement against moral difference"
    if not (pairs := figures.engagement_by_difference()):
        return Panel(title, "No answer with an estimate was rated for engagement in this period.")
    by_band = defaultdict(list)
    for difference, score in sorted(pairs):
        by_band[min(int(round(difference * BANDS, 6)), BANDS - 1)].append(score)
    points = [(round(difference * 40) / 40, _height(score)) for difference, score in pairs]
    means = [((band + 0.5) / BANDS, _height(statistics.fmean(scores))) for band, scores in by_band.items()]
    across, up = {x / 4: f"{x / 4:g}" for x in range(5)}, {_height(score): str(score) for score in SCORES}
    return Panel(
        title,
        f"{_some(len(pairs), 'rated answer')}. {_correlation(pairs)}",
        charts.dots(across, up, points, means, "Moral difference"),
        ("Moral difference", "Ratings", "Mean engagement"),
        [
            (f"{band / BANDS:.1f} to {(band + 1) / BANDS:.1f}", len(got), _mean(got))
            for band, got in by_band.items()
        ],
        "A larger dot is more ratings, and a dash is the mean engagement of a band. Moral difference is the "
        "total variation distance between the reward models’ estimate of the answer and the profile’s "
        "weights, each scaled to sum to 1: at 0 they have one shape, and at 1 no foundation in common.",
    )


PANELS = (use, failures, latency, safety_flags, profiles, engagement, mean_ratings)


def _daily(title: str, sentence: str, days: list[date], counts: Counter[date]) -> Panel:
    labels, values = [f"{day.day} {day:%b}" for day in days], [counts[day] for day in days]
    rows = [(label, f"{value:,}") for label, value in zip(labels, values, strict=True)]
    return Panel(title, sentence, charts.columns(labels, values), ("Day", "Consultations"), rows[::-1])


def _correlation(pairs: list[tuple[float, int]]) -> str:
    if len(pairs) < FEWEST_TO_CORRELATE:
        return "Too few to show a trend."
    try:
        # Rounded, as the last bits of equal distances would otherwise pass for a spread.
        r = statistics.correlation([round(x, 6) for x, _ in pairs], [score for _, score in pairs])
    except statistics.StatisticsError:
        return "Too alike to show a trend."
    return f"Pearson’s r is {r:.2f}."


def _height(score: float) -> float:
    return (score - min(SCORES)) / (max(SCORES) - min(SCORES))


def _mean(scores: list[int]) -> str:
    return f"{statistics.fmean(scores):.2f}"


def _some(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"
