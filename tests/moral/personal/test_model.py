from contextlib import suppress
from zipfile import ZipFile

import pytest
from django.db import transaction

from inference import config
from inference.adapters import ADAPTER_FILES
from inference.errors import ModelUnavailable
from inference.profile import Profile
from moral import consultations
from moral.models import PersonalModel
from moral.models.personal import workspaces
from moral.personal import orders
from moral.worker.housekeeping import report
from tests.personal import claim, stored_files, trained, write_adapter
from tests.web import QUESTION, answer_next, answers, configure


@pytest.fixture
def personal(profile, tmp_path):
    return trained(profile, tmp_path)


def test_it_serves_only_when_ready_switched_on_and_for_the_same_weights(profile, tmp_path):
    orders.order(profile)
    lease = claim()
    assert PersonalModel.ready_for(profile) is None
    lease.finish(write_adapter(tmp_path / "adapter"))
    assert PersonalModel.ready_for(profile) == lease.personal
    profile.weights["care"] = 4
    assert PersonalModel.ready_for(profile) is None
    profile.weights["care"] = 5.0
    assert PersonalModel.ready_for(profile)
    configure(personal_models=False)
    assert PersonalModel.ready_for(profile) is None


def test_it_does_not_serve_once_the_site_runs_another_base_model(personal, profile):
    report("worker", ["another", personal.model], "")
    assert PersonalModel.ready_for(profile) is None


def test_it_is_unpacked_whole_and_only_while_in_use(personal, tmp_path):
    with personal.unpacked() as folder:
        for name in ADAPTER_FILES:
            assert (folder / name).read_bytes() == (tmp_path / "adapter" / name).read_bytes()
    assert not folder.exists()


def flip_a_byte(file):
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.unlink(),
        lambda file: file.write_bytes(file.read_bytes()[:-40]),
        lambda file: ZipFile(file, "w").close(),
        flip_a_byte,
    ],
)
def test_a_missing_or_damaged_file_fails_its_own_card_and_no_other(
    personal, owner, model_ready, council, damage
):
    damage(*stored_files())
    with pytest.raises(ModelUnavailable, match="missing or damaged"), personal.unpacked():
        pass
    consultations.submit(owner, QUESTION, "Gentle", Profile(personal.weights), personal=personal)
    consultation = answer_next(council)
    assert [voice for voice, status in answers(consultation, "status").items() if status != "done"] == [
        "personal"
    ]
    assert "train it again" in answers(consultation, "note")["personal"]


def test_a_waiting_question_does_not_use_it_once_the_feature_is_off(personal, owner, model_ready, council):
    consultations.submit(owner, QUESTION, "Gentle", Profile(personal.weights), personal=personal)
    configure(personal_models=False)
    assert "turned off" in answers(answer_next(council), "note")["personal"]


DELETIONS = {
    "profile": lambda profile: profile.user.client.post(f"/profiles/{profile.pk}/delete/"),
    "account": lambda profile: profile.user.delete(),
    "in bulk": lambda profile: type(profile.user).objects.all().delete(),
}


@pytest.mark.parametrize("delete", DELETIONS.values(), ids=DELETIONS)
def test_every_copy_goes_with_its_owner(
    personal, profile, delete, django_capture_on_commit_callbacks, monkeypatch
):
    monkeypatch.setattr("moral.erasure.scrub", lambda **_: None)  # It cannot run inside a test's transaction.
    left_by_killed_processes = [workspaces() / personal.key, config.adapters_folder() / f"{personal.key}x1"]
    for folder in left_by_killed_processes:
        write_adapter(folder)
    with django_capture_on_commit_callbacks(execute=True):
        delete(profile)
    assert stored_files() == []
    assert not any(folder.exists() for folder in left_by_killed_processes)


def test_a_deletion_that_read_the_row_before_the_trainer_finished_removes_the_file(
    profile, tmp_path, django_capture_on_commit_callbacks
):
    orders.order(profile)
    lease, stale = claim(), PersonalModel.objects.get()
    lease.finish(write_adapter(tmp_path / "adapter"))
    assert stored_files()
    with django_capture_on_commit_callbacks(execute=True):
        stale.delete()
    assert stored_files() == []


def test_a_deletion_that_is_rolled_back_keeps_the_file(personal, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True), suppress(KeyError), transaction.atomic():
        personal.delete()
        raise KeyError
    assert stored_files()


def test_any_storage_will_do(profile, tmp_path, settings):
    settings.STORAGES = settings.STORAGES | {
        "default": {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    }
    with trained(profile, tmp_path).unpacked() as folder:
        assert {file.name for file in folder.iterdir()} == set(ADAPTER_FILES)
    assert stored_files() == []
