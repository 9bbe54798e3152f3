import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from moral import transitions, turns
from moral.admission import Unavailable
from moral.models import Consultation
from moral.snapshot import take_snapshot
from moral.worker.lease import Lease
from tests.web import QUESTION, ask, configure


def serve_next():
    lease = Lease.claim_next()
    transitions.end(lease.held, Consultation.State.DONE)
    return lease.consultation.pk


def test_a_burst_costs_another_user_one_place(owner, outsider, model_ready):
    configure(open_consultations=10)
    burst = [ask(owner).pk for _ in range(5)]
    assert serve_next() == burst[0]
    latecomer = ask(outsider).pk
    assert take_snapshot(latecomer, outsider.pk)["progress"] == "Waiting: number 2 in the queue"
    assert [serve_next() for _ in range(5)] == [burst[1], latecomer, *burst[2:]]


@pytest.fixture
def users(make_user, model_ready):
    configure(open_consultations=20, questions_per_hour=10_000)
    return [make_user(name) for name in "abc"]


@settings(derandomize=True, max_examples=20, deadline=None, suppress_health_check=list(HealthCheck))
@given(steps=st.lists(st.sampled_from([0, 0, 1, 2, None]), min_size=4, max_size=10))
def test_questions_are_taken_in_the_order_shown_and_each_users_in_the_order_asked(users, steps):
    with transaction.atomic():
        for step in steps:
            if step is not None:
                ask(users[step])
            elif turns.in_turn():
                serve_next()
        shown, waiting = turns.in_turn(), list(Consultation.objects.queued())
        assert [serve_next() for _ in waiting] == shown
        transaction.set_rollback(True)
    for user in users:
        places = [shown.index(one.pk) for one in waiting if one.user_id == user.pk]
        assert places == sorted(places)
        assert not places or places[0] < len(users)


def test_a_full_queue_refuses_politely_and_keeps_the_question(queued, outsider):
    configure(queue_limit=1, questions_per_hour=1)
    refused = outsider.client.post("/ask/", {"question": QUESTION})
    assert refused.status_code == Unavailable.status
    assert "its queue is full" in refused.text
    assert QUESTION in refused.text
    Lease.claim_next()
    assert ask(outsider).state == "queued"  # The refusal used none of the hour's allowance.
