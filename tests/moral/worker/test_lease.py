from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from inference.events import VOICES, Finished, Wrote
from moral import broadcast, consultations
from moral.models import Consultation
from moral.worker.lease import MAX_LOST_ATTEMPTS, Lease, LeaseLost, recover_expired
from tests.scripted import REPLY
from tests.web import answer_next, answers, ask


def let_expire():
    Consultation.objects.update(lease_expires_at=timezone.now() - timedelta(seconds=1))


def test_each_question_is_claimed_once_and_oldest_first(queued, outsider):
    later = ask(outsider)
    assert [Lease.claim_next().consultation for _ in range(2)] == [queued, later]
    assert Lease.claim_next() is None


def test_a_renewed_lease_is_left_alone(queued):
    lease = Lease.claim_next()
    let_expire()
    lease.keep()
    recover_expired()
    assert Consultation.objects.get().state == "running"


def test_a_late_worker_cannot_write_over_its_successor(queued):
    late = Lease.claim_next()
    late.write([Wrote("care", "Old")])
    let_expire()
    recover_expired()
    Lease.claim_next().write([Wrote("base", "New")])
    with pytest.raises(LeaseLost):
        late.write([Wrote("care", " words")])
    assert "".join(answers(queued).values()) == "New"


def test_a_successor_keeps_the_settled_answers_and_merges_from_them(queued, council, engine):
    left = [
        Finished("care", "done", "Spare her."),
        Finished("loyalty", "withheld"),
        Finished("base", "failed"),
    ]
    Lease.claim_next().write([*left, Wrote("fairness", "Half")])
    let_expire()
    recover_expired()
    assert answer_next(council).state == "done"
    kept = {voice: text for voice, text in answers(queued).items() if not text.endswith(REPLY)}
    assert kept == {"care": "Spare her.", "loyalty": ""}
    assert len(engine.requests) == len(VOICES) - 2
    assert sum("Spare her." in request.prompt.messages[-1][1] for request in engine.requests) == 1


def test_a_worker_lost_after_the_last_answer_leaves_nothing_to_write(queued, council, engine):
    Lease.claim_next().write([Finished(voice, "done", "Own up.") for voice in VOICES])
    let_expire()
    recover_expired()
    assert answer_next(council).state == "done"
    assert (set(answers(queued).values()), engine.requests) == ({"Own up."}, [])


def test_a_question_that_keeps_losing_its_worker_fails(queued):
    for _ in range(MAX_LOST_ATTEMPTS + 1):
        assert Lease.claim_next()
        let_expire()
        recover_expired()
    queued.refresh_from_db()
    assert (queued.state, queued.failure) == (
        "failed",
        "The server went down 3 times while answering this question.",
    )


def test_stop_holds_even_if_the_worker_is_dead(queued):
    Lease.claim_next()
    consultations.stop(queued)
    let_expire()
    recover_expired()
    assert Consultation.objects.get().state == "stopped"


writes = st.builds(Wrote, st.sampled_from(VOICES[:3]), st.text(st.characters(codec="utf-8"), max_size=5))


@settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=list(HealthCheck))
@given(batches=st.lists(st.lists(writes, min_size=1, max_size=4), max_size=4))
def test_deltas_rebuild_the_stored_text_however_they_are_batched(queued, monkeypatch, batches):
    sent = []
    monkeypatch.setattr(broadcast, "wrote", lambda pk, revision, deltas: sent.extend(deltas))
    with transaction.atomic():
        lease = Lease.claim_next()
        for batch in batches:
            lease.write(batch)
        stored = answers(queued)
        transaction.set_rollback(True)
    for voice in VOICES:
        rebuilt = ""
        for delta in (delta for delta in sent if delta["voice"] == voice):
            assert delta["offset"] == len(rebuilt)
            rebuilt += delta["text"]
        written = "".join(event.delta for batch in batches for event in batch if event.voice == voice)
        assert rebuilt == stored[voice] == written.replace("\0", "")
