from moral.models import SiteSettings


def test_an_admin_can_close_sign_up_and_localise_emergency_help(client, superuser):
    address = superuser.client.get("/admin/moral/sitesettings/").url
    limits = {"questions_per_hour": 60, "open_consultations": 3}
    superuser.client.post(address, limits | {"sign_up": "closed", "emergency_help": "Ring 112"})
    assert SiteSettings.load().retention_days is None
    assert "Sign-up is closed" in client.get("/accounts/signup/").text
    assert "Ring 112" in client.get("/help/").text
