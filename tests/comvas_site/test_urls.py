"""Walks every address as a stranger, another user and a staff member without the permission."""

import re

import pytest
from django.contrib.contenttypes.models import ContentType
from django.test import Client
from django.urls import URLResolver, get_resolver

from comvas_site.middleware import CONTENT_SECURITY_POLICY
from inference.profile import Profile
from moral.models import Consultation, MoralProfile
from tests.web import QUESTION

PUBLIC = {"/", "/help/", "/healthz", "/healthz/web", "/metrics"}


def routes(patterns, prefix="/"):
    for entry in patterns:
        route = prefix + str(entry.pattern).strip("^$")
        yield from routes(entry.url_patterns, route) if isinstance(entry, URLResolver) else [route]


@pytest.fixture
def addresses(owner, queued):
    """Every route, with the owner's things filled in."""
    profile = owner.profiles.create(name="Liquorice", weights=Profile.equal().weights)
    values = {
        "<uuid:pk>": queued.pk,
        "<int:pk>": profile.pk,
        "<id>": owner.pk,
        "<path:content_type_id>": ContentType.objects.get_for_model(Consultation).pk,
        "<int:content_type_id>": ContentType.objects.get_for_model(Consultation).pk,
    }

    def fill(route):
        values["<path:object_id>"] = owner.pk if "/auth/" in route else queued.pk
        route = re.sub(r"\(\?P<app_label>.*?\)", "moral", route)
        route = re.sub(r"\(\?P<.*?\)", "x", route)
        return re.sub(r"<.*?>", lambda found: str(values[found[0]]), route)

    return [fill(route) for route in routes(get_resolver().url_patterns)]


def walk(user, addresses):
    for address in addresses:
        for method in ("get", "post"):
            client = Client()
            if user:
                client.force_login(user)  # Anew each time, as some addresses sign out.
            response = getattr(client, method)(address)
            assert response.status_code < 500, address
            assert "marzipan" not in response.text, address
            assert "Liquorice" not in response.text, address
            assert response["Content-Security-Policy"] == CONTENT_SECURITY_POLICY
            assert "no-store" in response["Cache-Control"]
            assert not re.search(r"<style|\sstyle=|\son\w+=|<script(?![^>]*\ssrc=)", response.text), address
            yield address, response
    consultation = Consultation.objects.get()
    assert (consultation.state, consultation.question) == ("queued", QUESTION)
    assert not MoralProfile.objects.get().is_default


def is_owners(address):
    return bool(re.match(r"/(consultations/|profiles/\d)", address))


def test_a_stranger_is_sent_to_sign_in(addresses):
    assert len(addresses) > 70
    for address, response in walk(None, addresses):
        if address.startswith("/v1/"):
            assert response.status_code in (401, 404, 405), address
        elif address not in PUBLIC and not address.startswith("/accounts/"):
            assert response.status_code == 302, address
            assert "/login/" in response.url, address


@pytest.mark.parametrize("is_staff", [False, True])
def test_another_user_finds_nothing_of_the_owners_even_as_staff(addresses, make_user, is_staff):
    for address, response in walk(make_user("other", is_staff=is_staff), addresses):
        if is_owners(address):
            assert response.status_code in (404, 405), address
        elif re.match(r"/admin/(auth|moral)/", address):
            assert response.status_code in (302, 403, 404), address


def test_a_superuser_reads_only_through_the_admin_where_it_is_recorded(addresses, superuser):
    responses = walk(superuser, filter(is_owners, addresses))
    assert {response.status_code for _, response in responses} == {404, 405}


def test_a_form_from_another_site_is_refused(owner, queued):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner)
    response = client.post(f"{queued.get_absolute_url()}delete/")
    assert response.status_code == 403
    assert "That form had expired" in response.text
    assert Consultation.objects.exists()
