import pytest

from inference.foundations import FOUNDATION_KEYS
from inference.profile import Profile
from inference.screen import NO_ADVICE
from inference.thread import Turn
from moral import consultations
from moral.models import Answer, Consultation, Rating
from tests.moral.views.test_consultation import now
from tests.web import QUESTION, answer_next, configure

ZERO = dict.fromkeys(FOUNDATION_KEYS, 0)


@pytest.fixture
def answered(queued, council):
    return answer_next(council)


def send(user, consultation, form, **data):
    return user.client.post(f"{consultation.get_absolute_url()}{form}/", data, follow=True)


def scores():
    return list(Rating.objects.values_list(*Rating.ASPECTS))


def test_a_what_if_lives_on_its_originals_page_and_leaves_it_whole(owner, answered, council):
    for key in ("loyalty", "sanctity"):
        page = send(owner, answered, "what-if", **ZERO | {key: 5})
        answer_next(council)
    assert page.request["PATH_INFO"] == answered.get_absolute_url()
    first, second = answered.what_ifs.order_by("created_at")
    assert owner.client.get(answered.get_absolute_url()).context["what_if"]["consultation"] == second
    assert owner.client.get(first.get_absolute_url(), follow=True).context["what_if"]["consultation"] == first
    assert send(owner, second, "delete").context["what_if"]["consultation"] == first
    assert answered.answers.count() == 8


@pytest.mark.parametrize(
    ("weights", "reason"),
    [
        ({}, "at least one value"),
        ({"care": 6}, "less than or equal to 5"),
        ({"care": "much"}, "whole number"),
        ({"care": 4, "fairness": 3}, "answer that you already have"),
    ],
)
def test_a_refused_what_if_says_why_and_keeps_the_sliders(owner, answered, weights, reason):
    page = send(owner, answered, "what-if", **ZERO | weights)
    assert reason in page.text
    assert f'name="care" value="{weights.get("care", 0)}"' in page.text
    assert not answered.what_ifs.exists()


def test_a_refused_follow_up_says_why_and_keeps_the_words(owner, answered):
    page = send(owner, answered, "follow-up", question="Quince " * 600)
    assert "the limit is 4,000" in page.text
    assert "Quince Quince" in page.text
    configure(questions_per_hour=1)
    page = send(owner, answered, "follow-up", question="Quince?")
    assert page.status_code == 429
    assert "limit of 1 question an hour" in page.text
    assert "Quince?" in page.text


def test_the_thread_shows_what_an_api_client_sent_and_forgets_what_is_deleted(owner, model_ready, council):
    consultations.submit(
        owner, QUESTION, "Even", Profile.equal(), context=[Turn("<i>Hello</i>", "Greetings")]
    )
    first = answer_next(council)
    later = send(owner, first, "follow-up", question="And then?").context["consultation"]
    for consultation in (first, later):
        page = owner.client.get(consultation.get_absolute_url()).text
        assert all(
            part in page for part in ("Follows: <bdi>&lt;i&gt;Hello", "Greetings", QUESTION, "And then?")
        )
    first.delete()
    page = owner.client.get(later.get_absolute_url()).text
    assert not any(part in page for part in ("Greetings", QUESTION))


def test_a_follow_up_is_asked_again_within_its_thread(owner, answered):
    later = consultations.follow_up(answered, "And then?")
    page = owner.client.get(f"{later.get_absolute_url()}again/")
    assert page.context["consultation"] == answered
    assert "And then?</textarea>" in page.text


def test_a_stale_retry_says_why_the_answers_stay(owner, answered):
    answered.answers.filter(voice="base").update(status="failed")
    consultations.follow_up(answered, "And then?")
    assert not now(owner, answered)["can_retry"]
    assert "so they stay" in send(owner, answered, "retry").text


def test_nothing_invites_more_questions_where_there_was_no_advice(owner, queued, council, guard):
    guard.kind = "self_harm"
    assert not now(owner, answer_next(council))["can_continue"]


def test_a_personal_model_that_is_gone_does_not_turn_support_into_a_failure(owner, queued, council, guard):
    queued.answers.create(voice="personal")
    guard.kind = "self_harm"
    snapshot = now(owner, answer_next(council))
    assert snapshot["no_advice"] == NO_ADVICE
    assert [snapshot[key] for key in ("has_answers", "can_retry", "can_continue")] == [False] * 3


def test_a_rating_starts_unset_and_can_be_changed_and_cleared(owner, answered):
    assert " checked" not in send(owner, answered, "rate", voice="aggregate").text
    assert scores() == []
    send(owner, answered, "rate", voice="aggregate", value_fit=4, consistency=2)
    page = send(owner, answered, "rate", voice="aggregate", value_fit=5)
    assert scores() == [(5, None, 2)]
    assert page.text.count(" checked") == 2
    send(owner, answered, "rate", voice="aggregate", value_fit=5, clear="true")
    assert scores() == []


@pytest.mark.parametrize(
    "data",
    [
        {"voice": "care", "value_fit": 3},
        {"voice": "personal", "value_fit": 3},
        {"voice": "aggregate", "value_fit": 0},
        {"voice": "aggregate", "value_fit": 3, "engagement": 6},
    ],
)
def test_a_rating_off_the_scale_or_of_another_voice_is_refused(owner, answered, data):
    response = owner.client.post(
        f"{answered.get_absolute_url()}rate/", data, headers={"Accept": "text/plain"}
    )
    assert response.status_code == 400
    assert scores() == []


def test_an_unfinished_answer_cannot_be_rated(owner, queued):
    assert "Only a finished answer" in send(owner, queued, "rate", voice="aggregate", value_fit=3).text
    assert scores() == []


def test_the_personal_card_is_there_only_with_its_answer_and_can_be_rated(owner, answered):
    assert "Your personal model" not in owner.client.get(answered.get_absolute_url()).text
    Answer.objects.create(consultation=answered, voice="personal", status="done", text="Own up.")
    assert "Your personal model" in send(owner, answered, "rate", voice="personal", engagement=2).text
    assert Rating.objects.get().answer.voice == "personal"


def test_an_estimate_is_drawn_and_worded_on_the_profiles_scale(owner, answered):
    card = now(owner, answered)["answers"]["aggregate"]
    assert (card["estimate"], card["outline"]) == ("", "")
    answered.answers.filter(voice="aggregate").update(estimate=ZERO | {"fairness": 0.6, "care": 1})
    card = now(owner, Consultation.objects.get())["answers"]["aggregate"]
    assert card["estimate"] == "Care 5, Fairness 3, Loyalty 0, Authority 0, Sanctity 0"
    assert f'class="shape" points="{card["outline"]}"' in owner.client.get(answered.get_absolute_url()).text
