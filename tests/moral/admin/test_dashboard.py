from datetime import timedelta
from xml.etree import ElementTree

import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.foundations import FOUNDATION_KEYS
from inference.profile import Profile
from moral.admin.dashboard import charts, figures
from moral.admin.dashboard.figures import moral_difference
from moral.models import Rating
from tests.moral.records import add

DASHBOARD = "/admin/moral/consultation/dashboard/"
ENGAGEMENT = "Engagement against moral difference"
SHAPES = st.fixed_dictionaries(dict.fromkeys(FOUNDATION_KEYS, st.floats(0.01, 5)))


def shape(text):
    return Profile.parse(text).weights


def panels(user, **query):
    return {panel.title: panel for panel in user.client.get(DASHBOARD, query).context["panels"]}


def answered_after(user, seconds, **fields):
    queued = timezone.now()
    times = {
        stage: queued + timedelta(seconds=seconds * (1 + step)) for step, stage in enumerate(figures.STAGES)
    }
    return add(user, queued_at=queued, **times, **fields)


def test_with_no_data_each_panel_says_so_and_draws_nothing(reader):
    page = reader.client.get(DASHBOARD, {"days": "nonsense"})
    assert page.text.count("in this period.") == len(page.context["panels"]) == 7
    assert 'role="img"' not in page.text


def test_use_failures_and_flags_are_counted_by_day_within_the_period(reader, owner, outsider):
    now = timezone.now()
    add(owner, "Nougat?", created_at=now)
    add(owner, created_at=now, flag="medical")
    add(owner, created_at=now - timedelta(days=6), state="failed")
    add(outsider, created_at=now - timedelta(days=7), state="failed", flag="medical")
    week, month = panels(reader, days=7), panels(reader)
    assert (week["Use"].sentence, month["Use"].sentence) == (
        "3 consultations by 1 person.",
        "4 consultations by 2 people.",
    )
    assert [count for _, count in week["Use"].rows] == list("2000001")
    assert [count for _, count in week["Failures"].rows] == list("0000001")
    assert week["Failures"].sentence == "1 consultation failed: 33.3%."
    assert ("Medical", "1") in week["Safety flags"].rows
    assert ("Medical", "2") in month["Safety flags"].rows
    assert "Nougat" not in reader.client.get(DASHBOARD).text


def test_latency_is_of_questions_answered_in_the_usual_way(reader, owner):
    first, *_ = (answered_after(owner, seconds) for seconds in range(1, 21))
    for unusual in ({"state": "stopped"}, {"flag": "abuse"}, {"original": first}):
        answered_after(owner, 900, **unusual)
    add(owner)  # From before these times were kept.
    assert panels(reader)["Latency"].rows == [
        ("Started", "10.0", "19.0"),
        ("First word", "20.0", "38.0"),
        ("Finished", "30.0", "57.0"),
    ]


def test_a_persons_profile_counts_once_however_often_it_is_used(reader, owner, outsider):
    first, *_ = (add(owner, weights=shape("care=5")) for _ in range(3))
    add(owner, weights=shape("care=1"), original=first)
    add(outsider, weights=shape("care=2.5"))
    owner.profiles.create(name="Saved but never used", weights=shape("care=1"))
    assert panels(reader)["Spread of profiles"].rows[0] == ("Care", 0, 0, 0, 1, 0, 1, "3.8")


def test_only_scores_that_were_given_in_the_period_enter_the_means(reader, owner):
    add(owner, rating={"value_fit": 1})
    Rating.objects.update(rated_at=timezone.now() - timedelta(days=40))
    add(owner, rating={"value_fit": 5, "engagement": 2})
    add(owner, rating={"value_fit": 4})
    add(owner)
    shown = panels(reader)
    assert shown["Ratings"].rows == [
        ("Value fit: Primary answer", 2, "4.50"),
        ("Engagement: Primary answer", 1, "2.00"),
    ]
    assert not shown[ENGAGEMENT].chart


def test_engagement_is_set_against_the_distance_from_the_consultations_own_weights(reader, owner):
    def rate(estimate, score):
        add(owner, weights=shape("care=5"), estimate=estimate, rating={"engagement": score})

    rate(dict.fromkeys(FOUNDATION_KEYS, 0), 1)
    for _ in range(4):
        assert "Pearson" not in panels(reader)[ENGAGEMENT].sentence
        rate(shape("care=0.8"), 5)
        rate(shape("care=0.4,loyalty=0.4"), 3)
        rate(shape("loyalty=0.8"), 1)
    panel = panels(reader)[ENGAGEMENT]
    assert panel.sentence == "12 rated answers. Pearson’s r is -1.00."
    assert panel.rows == [("0.0 to 0.1", 4, "5.00"), ("0.5 to 0.6", 4, "3.00"), ("0.9 to 1.0", 4, "1.00")]


def test_equal_distances_claim_no_trend(reader, owner):
    for score in range(10):
        add(owner, estimate=shape("care=0.7,loyalty=0.1"), rating={"engagement": 1 + score % 5})
    assert "Too alike" in panels(reader)[ENGAGEMENT].sentence


def test_the_page_says_when_it_shows_only_the_latest(reader, owner, monkeypatch):
    monkeypatch.setattr(figures, "SAMPLE", 2)
    answered_after(owner, 900)
    assert "its latest" not in reader.client.get(DASHBOARD).text
    answered_after(owner, 1)
    answered_after(owner, 1)
    assert "its latest 2 consultations" in reader.client.get(DASHBOARD).text
    shown = panels(reader)
    assert (shown["Use"].rows[0][1], shown["Latency"].rows[0]) == ("3", ("Started", "1.0", "1.0"))


@settings(derandomize=True)
@given(SHAPES, SHAPES, st.floats(0.1, 10))
def test_moral_difference_is_a_distance_between_shapes_whatever_their_size(first, second, scale):
    larger = {key: value * scale for key, value in first.items()}
    assert moral_difference(larger, first) == pytest.approx(0, abs=1e-9)
    assert moral_difference(larger, second) == pytest.approx(moral_difference(second, first))
    assert 0 <= moral_difference(first, second) <= 1


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.integers(0, 10**6), min_size=1, max_size=9).filter(any))
def test_columns_fit_their_chart_and_stand_in_proportion(values):
    drawn = ElementTree.fromstring(charts.columns(["<day>"] * len(values), values))
    heights = [float(rect.get("height").rstrip("%")) for rect in drawn.iter("rect")]
    assert 50 <= max(heights) <= 100
    assert heights == pytest.approx(
        [value / max(values) * max(heights) for value in values if value], abs=0.02
    )
