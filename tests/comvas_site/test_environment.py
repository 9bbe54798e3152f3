import stat

import pytest
from django.core.exceptions import ImproperlyConfigured

from comvas_site import environment


def test_the_data_folder_and_secret_key_are_private_and_lasting(tmp_path, monkeypatch):
    tmp_path.chmod(0o755)
    monkeypatch.setenv("COMVAS_HOME", str(tmp_path))
    key = environment.secret_key(environment.private_home())
    assert len(key) >= 50
    assert environment.secret_key(tmp_path) == key
    assert [stat.S_IMODE(path.stat().st_mode) for path in (tmp_path, tmp_path / "secret_key")] == [
        0o700,
        0o600,
    ]


@pytest.mark.parametrize("typed", ["https://Example.org/", "https://example.org:443", " https://example.org"])
def test_the_public_address_becomes_the_origin_that_browsers_send(monkeypatch, typed):
    monkeypatch.setenv("COMVAS_URL", typed)
    assert environment.public_url().geturl() == "https://example.org"


@pytest.mark.parametrize(
    "typed", ["example.org", "ftp://example.org", "https://example.org/app", "https://a:b"]
)
def test_a_bad_public_address_is_refused_by_name(monkeypatch, typed):
    monkeypatch.setenv("COMVAS_URL", typed)
    with pytest.raises(ImproperlyConfigured, match="COMVAS_URL"):
        environment.public_url()


def test_mail_to_another_host_is_always_encrypted(monkeypatch):
    monkeypatch.setenv("COMVAS_EMAIL_URL", "smtp://me%40example.org:p%2Fss@mail.example.org")
    mail = environment.mail_settings()
    assert (mail["EMAIL_HOST_USER"], mail["EMAIL_HOST_PASSWORD"]) == ("me@example.org", "p/ss")
    assert (mail["EMAIL_PORT"], mail["EMAIL_USE_TLS"]) == (587, True)
