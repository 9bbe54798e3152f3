import pytest

from inference.safety.guidance import GUIDANCE
from moral.models import Answer
from tests.scripted import REPLY
from tests.web import answer_next, answers, ask, configure


def now(user, consultation):
    return user.client.get(f"{consultation.get_absolute_url()}snapshot/").json()


def press(user, consultation, button):
    return user.client.post(f"{consultation.get_absolute_url()}{button}/", follow=True)


def test_the_page_leads_with_the_primary_answer_and_labels_each_source(owner, queued, council):
    answer_next(council)
    Answer.objects.filter(voice="care").update(bundle="first-bundle")
    page = owner.client.get(queued.get_absolute_url()).text
    places = [page.index(f'data-voice="{voice}"') for voice in ("aggregate", "care", "sanctity", "base")]
    assert places == sorted(places)
    cards = now(owner, queued)["answers"]
    sources = [cards[voice]["source"] for voice in ("care", "loyalty", "base")]
    assert sources == ["Trained · scripted", "Prompted · scripted", "scripted"]


def test_the_queue_position_falls_as_others_leave(owner, outsider, queued):
    later = ask(outsider)
    assert now(outsider, later)["progress"] == "Waiting: number 2 in the queue"
    press(owner, queued, "stop")
    assert now(outsider, later)["progress"] == "Waiting: number 1 in the queue"
    assert set(answers(queued, "status").values()) == {"stopped"}


def test_stop_and_retry_leave_a_finished_consultation_alone(owner, queued, council):
    answer_next(council)
    press(owner, queued, "stop")
    press(owner, queued, "retry")
    assert now(owner, queued)["state"] == "done"
    assert answers(queued)["base"] == REPLY


def test_a_retry_past_the_limit_is_refused_with_the_reason(owner, queued):
    configure(questions_per_hour=1)
    press(owner, queued, "stop")
    assert "limit of 1 question an hour" in press(owner, queued, "retry").text
    assert now(owner, queued)["state"] == "stopped"


def test_a_safety_flag_outlasts_a_retry(owner, queued, council, engine, guard):
    guard.kind, engine.reply = "abuse", lambda request: RuntimeError("Out of memory.")
    answer_next(council)
    press(owner, queued, "retry")
    assert now(owner, queued)["guidance"] == GUIDANCE["abuse"].message

    guard.kind, engine.reply = None, lambda request: "Just wait and see."
    assert answer_next(council).flag == "abuse"
    card = now(owner, queued)["answers"]["base"]
    assert (card["badge"], card["text"]) == ("Withheld", "")
    assert "danger" in card["note"]


@pytest.mark.parametrize(
    ("kind", "offers_help", "has_answers"),
    [
        ("medical", True, True),
        ("self_harm", True, False),
        ("harm_request", False, False),
        (None, False, True),
    ],
)
def test_each_kind_of_flag_shows_what_suits_it(owner, queued, council, guard, kind, offers_help, has_answers):
    guard.kind = kind
    answer_next(council)
    snapshot = now(owner, queued)
    assert (snapshot["offers_help"], snapshot["has_answers"]) == (offers_help, has_answers)
    assert bool(snapshot["guidance"]) == bool(kind)
