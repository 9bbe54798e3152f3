import threading

import pytest

from inference.errors import InvalidInput
from inference.events import VOICES, Finished, Wrote
from moral import consultations
from moral.worker import attempt
from tests.scripted import REPLY
from tests.web import QUESTION, answer_next, answers


class FaultyCouncil:
    """Finishes one answer and starts another, then does `last_act`."""

    def __init__(self, last_act):
        self.last_act = last_act

    def consult(self, question, profile, *, cancel, **options):
        self.cancel = cancel
        yield Finished("care", "done", "Be kind.")
        yield Wrote("base", "Half an")
        self.last_act()


def raising(error):
    def act():
        raise error

    return act


def test_every_answer_is_saved_with_its_source(queued, council):
    assert answer_next(council).state == "done"
    assert answers(queued, "status") == dict.fromkeys(VOICES, "done")
    assert answers(queued, "model") == dict.fromkeys(VOICES, "scripted")
    assert answers(queued)["base"] == REPLY


@pytest.mark.parametrize(
    ("last_act", "cause"),
    [
        (lambda: None, "The model ended before its answers were complete."),
        (raising(InvalidInput("Too many tokens.")), "Too many tokens."),
        (raising(KeyError(QUESTION)), "The server met an unexpected fault (KeyError)."),
        (lambda: threading.Event().wait(5), "The model stopped responding."),
    ],
)
def test_a_broken_stream_fails_with_its_cause_and_is_never_complete(queued, monkeypatch, last_act, cause):
    monkeypatch.setattr(attempt, "SILENCE_SECONDS", 1)
    council = FaultyCouncil(last_act)
    consultation = answer_next(council)
    assert (consultation.state, consultation.failure) == ("failed", cause)
    assert answers(queued, "status") == dict.fromkeys(VOICES, "failed") | {"care": "done"}
    assert council.cancel.is_set()


def test_a_failed_primary_answer_gives_the_engines_reason(queued, council, engine):
    engine.reply = lambda request: RuntimeError("Out of memory.")
    consultation = answer_next(council)
    assert consultation.state == "failed"
    assert consultation.failure.count("Out of memory.") == 1


def test_one_failed_perspective_does_not_sink_the_rest_and_can_be_retried(queued, council, engine):
    engine.reply = lambda request: RuntimeError("Bad luck.") if request is engine.requests[0] else REPLY
    consultation = answer_next(council)
    assert consultation.state == "done"
    assert "lacks the perspective of care" in answers(queued, "note")["aggregate"]
    consultations.retry(consultation)
    answer_next(council)
    assert set(answers(queued, "status").values()) == {"done"}
