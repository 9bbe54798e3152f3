from allauth.account.models import EmailAddress


def test_an_address_that_an_admin_replaces_cannot_reset_the_password(client, superuser, owner, mailoutbox):
    EmailAddress.objects.create(user=owner, email=owner.email, primary=True)
    fields = {"username": "owner", "is_active": "on", "date_joined_0": "2026-01-01", "date_joined_1": "12:00"}
    superuser.client.post(f"/admin/auth/user/{owner.pk}/change/", fields | {"email": "new@example.org"})
    for address in (owner.email, "new@example.org"):
        client.post("/accounts/password/reset/", {"email": address})
    assert [mail.to for mail in mailoutbox] == [["new@example.org"]]
