"""Personal models, trained for real on the small model and then served."""

import json
from contextlib import closing
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from inference.bundle import Bundle
from inference.config import SMALL_MODEL
from inference.embedded.engine import EmbeddedEngine
from inference.profile import Profile
from moral import consultations
from moral.models import PersonalModel, WorkerStatus
from moral.personal import orders
from tests.personal import write_small_agents
from tests.scripted import scripted_council
from tests.served import REAL
from tests.small_model import share_models
from tests.training.personal.trainer_process import running_trainer
from tests.waiting import wait_for
from tests.web import QUESTION, answer_next, answers
from training.records import read_records


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("COMVAS_HOME", str(share_models(tmp_path)))
    monkeypatch.setenv("COMVAS_MODEL", SMALL_MODEL)
    monkeypatch.setenv("COMVAS_BUNDLE", str(write_small_agents(tmp_path / "agents")))
    return tmp_path


def train(*arguments):
    call_command("train", "personal", "--preset", "smoke", *arguments, stdout=StringIO())


def test_one_is_trained_with_no_account_and_only_once(home, monkeypatch):
    train("--profile", "Fairness=3, care=5")
    adapter = home / "runs" / "smoke" / "personal" / "care5-fairness3" / "adapter"
    assert json.loads((adapter / "record.json").read_text())["weights"]["fairness"] == 3
    assert json.loads((adapter / "adapter_config.json").read_text())["r"] == 16
    assert [point["step"] for point in read_records(adapter / "curve.jsonl")] == [0, 1]
    monkeypatch.setattr("training.base_model.BaseModel.load", None)
    train("--profile", "care=5,fairness=3")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "go together"),
        (["--profile", "honesty=5"], "not a foundation"),
        (["--profile", "care=5", "--rl-steps", "0"], "at least 1"),
    ],
)
def test_bad_input_is_refused_with_its_cause(home, arguments, message):
    with pytest.raises(CommandError, match=message):
        train(*arguments)


@pytest.mark.parametrize("command", [lambda: train("--profile", "care=5"), lambda: call_command("trainer")])
def test_it_needs_all_five_agents(home, db, monkeypatch, command):
    write_small_agents(home / "agents", ["care"])
    with pytest.raises(CommandError, match="all five trained agents"):
        command()
    monkeypatch.delenv("COMVAS_BUNDLE")
    with pytest.raises(CommandError, match="comvas train agents"):
        command()


def test_a_trainer_finds_work_in_the_database_and_a_running_engine_serves_the_result(
    home, transactional_db, profile, model_ready
):
    with closing(EmbeddedEngine(SMALL_MODEL, Bundle.load(home / "agents").adapters)) as engine:
        orders.order(profile)
        with running_trainer(REAL, home, "--preset", "smoke") as trainer:
            wait_for(lambda: not PersonalModel.objects.open() or trainer.poll() is not None, seconds=900)
        WorkerStatus.objects.update(base_models=[SMALL_MODEL])
        personal = PersonalModel.ready_for(profile)
        consultation = consultations.submit(
            profile.user, QUESTION, "", Profile(profile.weights), personal=personal
        )
        consultation.answers.exclude(voice="personal").delete()  # The other voices would only take time.
        answer_next(scripted_council(engine))
    assert answers(consultation)["personal"]
    assert answers(consultation, "bundle")["personal"].startswith("personal-")
