import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from moral.viewers import Viewer, refresh_all
from moral.worker.lease import Lease
from tests.web import ask


def watching(user, consultation):
    viewer = Viewer(consultation.pk, user.client.session.session_key)
    refresh_all([viewer])
    return viewer


def test_any_number_of_unchanged_pages_cost_two_queries(queued, owner, outsider, django_assert_num_queries):
    pages = [(owner, queued), (outsider, ask(outsider))]
    while Lease.claim_next():
        pass
    viewers = [watching(*page) for page in pages * 5]
    with django_assert_num_queries(2):
        refresh_all(viewers)
    assert {viewer.snapshot["state"] for viewer in viewers} == {"running"}


def test_reading_together_gives_nobody_anothers_page(queued, owner, outsider):
    viewers = [Viewer(queued.pk, user.client.session.session_key) for user in (owner, outsider)]
    refresh_all(viewers)
    assert [bool(viewer.snapshot) for viewer in viewers] == [True, False]


def test_a_waiting_page_sees_the_queue_move(queued, outsider):
    viewer = watching(outsider, ask(outsider))
    assert "number 2" in viewer.snapshot["progress"]
    Lease.claim_next()
    refresh_all([viewer])
    assert "number 1" in viewer.snapshot["progress"]


@pytest.mark.parametrize(
    "change",
    [
        lambda owner: type(owner).objects.update(is_active=False),
        lambda owner: type(owner).objects.update(password="another"),
        lambda owner: Session.objects.update(expire_date=timezone.now()),
        lambda owner: owner.consultations.all().delete(),
    ],
)
def test_a_page_loses_its_snapshot_with_the_right_to_see_it(queued, owner, change):
    viewer = watching(owner, queued)
    assert viewer.snapshot
    change(owner)
    refresh_all([viewer])
    assert viewer.snapshot is None
