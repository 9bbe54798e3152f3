import openai
import pytest
from django.test import Client

from inference.foundations import FOUNDATION_KEYS
from inference.profile import Profile
from moral.models import ApiKey
from tests.moral.api.client import chat, connect, outcome
from tests.personal import new_profile, trained
from tests.web import configure

AGENTS = [f"agent:{key}" for key in FOUNDATION_KEYS]
WEIGHTS = Profile.equal().weights


def test_the_models_are_ones_own_profiles_and_the_five_agents(api, owner, outsider):
    owner.profiles.create(name="Work/life ünï", weights=WEIGHTS)
    outsider.profiles.create(name="Liquorice", weights=WEIGHTS)
    assert [model.id for model in api.models.list()] == ["comvas", "profile:Work/life ünï", *AGENTS]
    assert api.models.retrieve("profile:Work/life ünï").owned_by == "comvas"
    with pytest.raises(openai.NotFoundError) as refusal:
        chat(api, model="profile:Liquorice")
    assert (refusal.value.code, refusal.value.param) == ("model_not_found", "model")


def test_a_personal_model_answers_once_it_is_ready(api, owner, worker, engine, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "storage"
    configure(personal_models=True)
    profile = new_profile(owner, name="Home")
    assert "personal:Home" not in [model.id for model in api.models.list()]
    trained(profile, tmp_path)
    engine.reply = lambda request: " This is my own." if request.adapter else " This is not."
    assert outcome(api, model="personal:Home", stream=False) == ("This is my own.", "stop")


def test_a_key_works_until_it_is_revoked_or_its_owner_is_shut_out(api, site, owner, secret):
    api.models.list()
    assert ApiKey.objects.get().last_used_at
    with connect(site, secret[:-1]) as mistyped, pytest.raises(openai.AuthenticationError):
        mistyped.models.list()
    owner.is_active = False
    owner.save()
    with pytest.raises(openai.AuthenticationError) as refusal:
        api.models.list()
    assert refusal.value.code == "invalid_api_key"


@pytest.mark.parametrize("address", ["/v1/models", "/v1/chat/completions"])
def test_being_signed_in_authorises_nothing(owner, address):
    for response in (owner.client.get(address), owner.client.post(address)):
        assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize(
    ("method", "address", "status"),
    [
        ("get", "/v1/chat/completions", 405),
        ("post", "/v1/responses", 404),
        ("post", "/v1/chat/completions", 400),
    ],
)
def test_every_error_has_openais_shape(secret, method, address, status):
    client = Client(enforce_csrf_checks=True, headers={"Authorization": f"bearer {secret}"})
    response = getattr(client, method)(address)
    assert response.status_code == status
    assert set(response.json()["error"]) == {"message", "type", "param", "code"}


def test_a_client_in_a_browser_may_call_with_a_key_but_never_with_cookies(client):
    response = client.options("/v1/chat/completions")
    assert (response.status_code, response["Access-Control-Allow-Origin"]) == (204, "*")
    assert "Authorization" in response["Access-Control-Allow-Headers"]
    assert "Access-Control-Allow-Credentials" not in response
