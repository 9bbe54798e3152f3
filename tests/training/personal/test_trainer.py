import os

import pytest

from moral.models import PersonalModel, TrainerStatus
from moral.personal import orders
from tests.personal import stored_files
from tests.services import Redis, program
from tests.training.personal.trainer_process import SCRIPTED, running_trainer
from tests.waiting import wait_for


@pytest.fixture(params=["memory", "redis"])
def broker(request):
    if request.param == "memory":
        yield {}
        return
    if not (program("redis-server") or os.environ.get("CI")):
        pytest.skip("Needs redis-server.")
    with Redis() as redis:
        yield {"REDIS_URL": redis.url}


def test_a_trainer_survives_a_cancel_and_hands_its_work_on_when_stopped(
    transactional_db, profile, tmp_path, broker
):
    def is_training():
        return PersonalModel.objects.filter(state="running", steps_done=1).exists()

    def checkpoints():
        return [folder.name for folder in tmp_path.glob("personal-checkpoints/*")]

    with running_trainer(SCRIPTED, tmp_path, **broker):
        orders.order(profile)
        wait_for(is_training, seconds=300)
        orders.cancel(profile)
        orders.order(profile)
        wait_for(is_training)
    personal = PersonalModel.objects.get()
    assert (personal.state, personal.lost_attempts, checkpoints()) == ("queued", 0, [personal.key])
    assert not TrainerStatus.any_alive()

    (tmp_path / "finish").touch()
    with running_trainer(SCRIPTED, tmp_path, **broker):
        wait_for(lambda: PersonalModel.ready_for(profile) and not checkpoints(), seconds=300)
    assert [file.stem for file in stored_files()] == [personal.key]
