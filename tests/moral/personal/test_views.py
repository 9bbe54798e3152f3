import pytest
from django.utils import timezone

from moral.models import PersonalModel, TrainerStatus
from moral.personal import orders
from moral.worker.housekeeping import report
from tests.personal import claim, new_profile, trained
from tests.web import configure


def post(profile, action, user=None):
    client = (user or profile.user).client
    return client.post(f"/profiles/{profile.pk}/personal/{action}/", follow=True)


def shown(profile):
    return profile.user.client.get("/profiles/").text


def test_with_the_switch_off_nothing_is_offered_or_queued(profile):
    configure(personal_models=False)
    assert "ersonal model" not in shown(profile)
    assert "switched off" in post(profile, "train").text
    assert not PersonalModel.objects.exists()


def test_with_the_switch_off_a_model_can_still_be_deleted(profile, tmp_path):
    trained(profile, tmp_path)
    configure(personal_models=False)
    assert "Delete the model" in shown(profile)
    post(profile, "delete")
    assert not PersonalModel.objects.exists()


def test_an_order_is_sent_once_by_name_to_its_own_queue(
    profile, monkeypatch, django_capture_on_commit_callbacks
):
    sent = []
    monkeypatch.setattr("celery.Celery.send_task", lambda _, name, queue, **__: sent.append((name, queue)))
    with django_capture_on_commit_callbacks(execute=True):
        post(profile, "train")
        assert "This one is next" in post(profile, "train").text
    assert sent == [("training.tasks.train_next_personal", "personal")]


def test_an_order_outlives_a_broker_that_is_down(profile, monkeypatch, django_capture_on_commit_callbacks):
    monkeypatch.setattr("celery.Celery.send_task", None)
    with django_capture_on_commit_callbacks(execute=True):
        post(profile, "train")
    assert claim()


def test_the_limit_is_stated_and_kept_and_a_cancel_frees_a_place(profile, owner, outsider):
    assert f"You may have {orders.MAX_OPEN} waiting" in shown(profile)
    orders.order(new_profile(outsider))
    for index in range(orders.MAX_OPEN):
        orders.order(last := new_profile(owner, name=f"Other {index}"))
    assert "which is the limit" in post(profile, "train").text
    post(last, "cancel")
    post(profile, "train")
    assert PersonalModel.objects.filter(profile=profile).exists()


def test_the_page_says_when_no_trainer_is_running(profile):
    TrainerStatus.objects.create(name="one", seen_at=timezone.now())
    assert "No trainer" not in shown(profile)
    TrainerStatus.objects.update(seen_at=timezone.now() - TrainerStatus.SILENCE)
    assert "No trainer is running" in shown(profile)


def test_a_failure_is_shown_as_text_and_can_be_tried_again(profile):
    orders.order(profile)
    claim().fail("No <b>room</b>.")
    assert "No &lt;b&gt;room" in shown(profile)
    assert "This one is next" in post(profile, "train").text


def test_a_stale_tab_cannot_cancel_or_replace_a_finished_model(profile, tmp_path):
    personal = trained(profile, tmp_path)
    assert "already ended" in post(profile, "cancel").text
    post(profile, "train")
    assert PersonalModel.ready_for(profile) == personal


def test_a_model_that_no_longer_fits_says_why_and_can_be_replaced(profile, tmp_path):
    trained(profile, tmp_path)
    report("one", ["another", "scripted"], "")
    assert "no longer runs" in shown(profile)
    profile.weights["care"] = 1
    profile.save()
    assert "changed the weights" in shown(profile)
    assert "This one is next" in post(profile, "train").text


def test_deleting_asks_first_and_keeps_the_profile(profile, tmp_path):
    trained(profile, tmp_path)
    assert "Delete for good" in profile.user.client.get(f"/profiles/{profile.pk}/personal/delete/").text
    assert PersonalModel.objects.exists()
    assert "Train a model" in post(profile, "delete").text


def test_deleting_a_profile_warns_that_its_model_goes_too(profile, tmp_path):
    address, warning = f"/profiles/{profile.pk}/delete/", "Its personal model will be deleted"
    assert warning not in profile.user.client.get(address).text
    trained(profile, tmp_path)
    assert warning in profile.user.client.get(address).text


@pytest.mark.parametrize("stranger", ["outsider", "superuser"])
def test_nobody_else_can_see_or_change_it(profile, stranger, request):
    orders.order(profile)
    user = request.getfixturevalue(stranger)
    assert {post(profile, action, user).status_code for action in ("train", "cancel", "delete")} == {404}
    assert user.client.get(f"/profiles/{profile.pk}/personal/").status_code == 404
    assert claim()
