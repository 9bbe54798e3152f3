from datetime import timedelta

from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from moral.models import PersonalModel
from moral.personal import orders
from moral.personal.lease import MAX_LOST_ATTEMPTS, recover_expired
from moral.personal.status import status_of
from tests.personal import claim, new_profile, stored_files, write_adapter
from tests.web import configure


def let_expire():
    PersonalModel.objects.filter(state="running").update(
        lease_expires_at=timezone.now() - timedelta(seconds=1)
    )


def test_each_is_claimed_once_oldest_first_and_for_the_weights_of_that_moment(profile, outsider):
    orders.order(profile)
    orders.order(later := new_profile(outsider, "loyalty=4"))
    assert status_of(later).ahead == 1
    profile.weights["care"] = 1
    profile.save()
    assert [claim().personal.weights for _ in range(2)] == [profile.weights, later.weights]
    assert claim() is None


def test_a_renewed_lease_is_left_alone_and_shows_its_progress(profile):
    orders.order(profile)
    lease = claim()
    let_expire()
    assert status_of(profile).phase == "waiting"
    assert lease.keep(7)
    recover_expired()
    assert (status_of(profile).phase, status_of(profile).personal.steps_done) == ("training", 7)


def test_a_trainer_that_was_given_up_on_changes_nothing(profile, tmp_path):
    orders.order(profile)
    late = claim()
    let_expire()
    recover_expired()
    current = claim()
    assert not late.keep(1)
    late.finish(write_adapter(tmp_path / "adapter"))
    late.fail("Too late.")
    late.hand_back()
    assert current.keep(1) and stored_files() == []


def test_a_training_that_keeps_killing_its_trainer_fails_with_a_cause(profile):
    orders.order(profile)
    for _ in range(MAX_LOST_ATTEMPTS + 1):
        assert claim()
        let_expire()
        recover_expired()
    assert "went down 3 times" in status_of(profile).personal.failure
    assert claim() is None


def test_switching_off_pauses_the_queue(profile):
    orders.order(profile)
    lease = claim()
    configure(personal_models=False)
    assert not lease.keep(1)
    lease.hand_back()
    assert claim() is None
    configure(personal_models=True)
    assert claim()


EVENTS = st.lists(
    st.sampled_from(["order", "claim", "finish", "fail", "expire", "cancel", "delete"]), max_size=14
)


@settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=list(HealthCheck))
@given(EVENTS)
def test_in_any_order_of_events_storage_holds_the_ready_model_and_nothing_else(
    profile, tmp_path, django_capture_on_commit_callbacks, events
):
    adapter, leases = write_adapter(tmp_path / "adapter"), []
    actions = {
        "order": lambda: orders.order(profile),
        "claim": lambda: leases.extend(filter(None, [claim()])),
        "finish": lambda: leases and leases.pop(0).finish(adapter),
        "fail": lambda: leases and leases.pop(0).fail("No."),
        "expire": lambda: (let_expire(), recover_expired()),
        "cancel": lambda: orders.cancel(profile),
        "delete": lambda: PersonalModel.objects.all().delete(),
    }
    for event in ["delete", "order", "claim", *events]:
        with django_capture_on_commit_callbacks(execute=True):
            actions[event]()
        ready = PersonalModel.objects.filter(state="ready")
        assert [file.stem for file in stored_files()] == [personal.key for personal in ready]
