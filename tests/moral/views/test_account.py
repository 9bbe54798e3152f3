from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.test import Client

from inference.events import VOICES
from inference.profile import Profile
from moral.models import Answer
from tests.scripted import REPLY
from tests.web import PASSWORD, QUESTION, answer_next, ask


def test_the_download_holds_all_of_ones_own_data_with_every_answer_and_source(
    owner, outsider, queued, council
):
    owner.profiles.create(name="Home", weights=Profile.equal().weights)
    answer_next(council)
    ask(outsider, "Not the owner’s?")
    response = owner.client.get("/account/download/")
    data = response.json()
    assert response["Content-Disposition"].startswith("attachment")
    assert data["account"]["email"] == "owner@example.org"
    assert [profile["name"] for profile in data["profiles"]] == ["Home"]
    (consultation,) = data["consultations"]
    assert (consultation["question"], consultation["seed"]) == (QUESTION, queued.seed)
    assert tuple(consultation["answers"]) == VOICES
    for answer in consultation["answers"].values():
        assert answer["text"].endswith(REPLY)
        assert (answer["model"], answer["trained"]) == ("scripted", False)


def test_deleting_the_account_needs_the_password_and_ends_every_session(owner, queued):
    Client().force_login(owner)
    owner.client.post("/account/delete/", {"password": "a guess"})
    assert User.objects.exists()
    owner.client.post("/account/delete/", {"password": PASSWORD})
    assert not User.objects.exists()
    assert not Answer.objects.exists()
    assert not Session.objects.exists()
