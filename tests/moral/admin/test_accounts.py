from io import BytesIO

from allauth.account.models import EmailAddress

from moral.models import ApiKey, Consultation, MoralProfile, PersonalModel, QuestionnaireProgress, Rating
from tests.moral.records import add


def test_an_address_that_an_admin_replaces_cannot_reset_the_password(client, superuser, owner, mailoutbox):
    EmailAddress.objects.create(user=owner, email=owner.email, primary=True)
    fields = {"username": "owner", "is_active": "on", "date_joined_0": "2026-01-01", "date_joined_1": "12:00"}
    superuser.client.post(f"/admin/auth/user/{owner.pk}/change/", fields | {"email": "new@example.org"})
    for address in (owner.email, "new@example.org"):
        client.post("/accounts/password/reset/", {"email": address})
    assert [mail.to for mail in mailoutbox] == [["new@example.org"]]


def test_deleting_an_account_takes_every_table_with_it_and_no_one_elses(
    transactional_db, superuser, owner, outsider
):
    profile = owner.profiles.create(name="Liquorice", weights={})
    personal = PersonalModel.objects.create(profile=profile)
    personal.archive.storage.save(personal.archive.name, BytesIO(b"adapter"))
    first = add(owner, personal=personal, rating={"engagement": 2})
    add(owner, follows=first)
    add(owner, original=first)
    owner.api_keys.create(name="Nougat", prefix="toffee", digest="fudge")
    QuestionnaireProgress.objects.create(user=owner)
    kept = add(outsider)

    address = f"/admin/auth/user/{owner.pk}/delete/"
    warning = superuser.client.get(address).text
    assert all(total in warning for total in ("Consultations: 3", "Personal models: 1", "API keys: 1"))
    assert not any(secret in warning for secret in ("Liquorice", "Nougat", "toffee", "fudge", personal.key))
    superuser.client.post(address, {"post": "yes"})

    assert list(Consultation.objects.all()) == [kept]
    for table in (ApiKey, MoralProfile, PersonalModel, QuestionnaireProgress, Rating):
        assert not table.objects.exists()
    assert not personal.archive.storage.exists(personal.archive.name)
