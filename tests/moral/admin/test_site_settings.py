from moral.models import SiteSettings


def test_an_admin_can_close_sign_up_and_localise_emergency_help(client, superuser):
    address = superuser.client.get("/admin/moral/sitesettings/").url
    limits = {"questions_per_hour": 60, "open_consultations": 3, "queue_limit": 7, "personal_models": "on"}
    superuser.client.post(address, limits | {"sign_up": "closed", "emergency_help": "Ring 112"})
    site = SiteSettings.load()
    assert (site.retention_days, site.queue_limit, site.personal_models) == (None, 7, True)
    assert "Sign-up is closed" in client.get("/accounts/signup/").text
    assert "Ring 112" in client.get("/help/").text
