import re

import pytest
from django.contrib.auth.models import User

from tests.web import PASSWORD, configure

NEW_PASSWORD = "another lantern entirely"


def sign_up(client):
    fields = {"username": "first", "email": "first@example.org", "password1": PASSWORD, "password2": PASSWORD}
    return client.post("/accounts/signup/", fields | {"is_staff": "on", "is_superuser": "on"})


def sign_in(client, password, login="owner"):
    return client.post("/accounts/login/", {"login": login, "password": password})


def test_even_the_first_sign_up_is_no_admin(client, make_user):
    assert sign_up(client).url == "/ask/"
    user = User.objects.get()
    assert not (user.is_staff or user.is_superuser)


@pytest.mark.parametrize(
    ("choice", "origin", "is_open"),
    [
        ("closed", "", False),
        ("automatic", "https://example.org", False),
        ("open", "https://example.org", True),
    ],
)
def test_sign_up_follows_the_admin_and_starts_closed_in_production(
    client, make_user, settings, choice, origin, is_open
):
    settings.PUBLIC_ORIGIN = origin
    configure(sign_up=choice)
    assert ("/accounts/signup/" in client.get("/").text) == is_open
    sign_up(client)
    assert User.objects.exists() == is_open


def test_guessing_passwords_is_cut_off(client, owner):
    for _ in range(5):
        sign_in(client, "a guess")
    assert "Too many failed login attempts" in sign_in(client, PASSWORD).text


def test_the_admins_sign_in_page_is_the_limited_one(client, owner):
    response = client.post("/admin/login/", {"username": "owner", "password": PASSWORD})
    assert response.url.startswith("/accounts/login/")


def test_a_password_can_be_reset_with_no_mail_server(client, owner, settings, capsys):
    settings.EMAIL_BACKEND = "django.core.mail.backends.console.EmailBackend"
    page = client.post("/accounts/password/reset/", {"email": owner.email}, follow=True).text
    assert "printed in the terminal" in page
    form_address = client.get(re.search(r"http://\S+/key/\S+", capsys.readouterr().out)[0]).url
    client.post(form_address, {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD})
    assert sign_in(client, NEW_PASSWORD, owner.email).url == "/ask/"


def test_changing_the_password_signs_out_other_browsers(client, owner):
    client.force_login(owner)
    change = {"oldpassword": PASSWORD, "password1": NEW_PASSWORD, "password2": NEW_PASSWORD}
    owner.client.post("/accounts/password/change/", change)
    assert owner.client.get("/history/").status_code == 200
    assert client.get("/history/").status_code == 302


def test_an_email_address_changes_once_its_link_is_followed(owner, mailoutbox):
    owner.client.get("/accounts/email/")
    page = owner.client.post("/accounts/email/", {"email": "new@example.org", "action_add": ""}, follow=True)
    assert "new@example.org is not confirmed yet" in page.text
    owner.client.post(re.search(r"http://\S+/confirm-email/\S+", mailoutbox[0].body)[0])
    assert User.objects.get().email == "new@example.org"
