"""The trainer's side of the queue, with a scripted training."""

import pytest

from inference.errors import ModelUnavailable
from moral.models import PersonalModel, TrainerStatus
from moral.models.personal import workspaces
from moral.personal import orders
from moral.personal.status import status_of
from tests.personal import stored_files, write_adapter
from tests.web import configure
from training.tasks import Workshop


def train_while(profile, meanwhile):
    """Returns the steps that were reached."""
    reached = []

    def train(_, folder, watch):
        write_adapter(folder)
        for step in range(3):
            watch(step)
            reached.append(step)
            if step == 1:
                meanwhile()
            workshop.tend()
        return folder

    orders.order(profile)
    workshop = Workshop("test", "scripted", 3, train)
    workshop.train_next()
    return reached


def test_a_finished_model_is_stored_and_its_checkpoints_go(profile):
    assert train_while(profile, lambda: None) == [0, 1, 2]
    assert PersonalModel.ready_for(profile).model == "scripted"
    assert TrainerStatus.any_alive() and not any(workspaces().iterdir())


@pytest.mark.parametrize("end", [orders.cancel, lambda one: one.delete(), lambda one: one.user.delete()])
def test_a_cancel_or_a_deletion_stops_the_work_and_leaves_nothing(profile, end):
    assert train_while(profile, lambda: end(profile)) == [0, 1]
    assert stored_files() == list(workspaces().iterdir()) == []


def test_switching_off_keeps_the_place_and_the_checkpoints(profile):
    assert train_while(profile, lambda: configure(personal_models=False)) == [0, 1]
    status = status_of(profile)
    assert status.phase == "waiting" and (workspaces() / status.personal.key).exists()


@pytest.mark.parametrize(
    ("error", "cause"),
    [(ModelUnavailable("No such model."), "No such model."), (MemoryError("secret"), "fault (MemoryError).")],
)
def test_a_fault_ends_the_training_with_a_cause(profile, error, cause):
    def fail():
        raise error

    train_while(profile, fail)
    assert status_of(profile).personal.failure.endswith(cause)
    assert not any(workspaces().iterdir())
