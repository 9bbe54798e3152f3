from django.db import connection

from moral import forms
from moral.models import ApiKey


def create(user, name="Laptop"):
    return user.client.post("/account/keys/", {"name": name})


def test_a_key_is_shown_once_and_stored_nowhere(owner):
    response = create(owner)
    secret = response.context["secret"]
    assert secret in response.text
    assert ApiKey.use(secret).user == owner
    page = owner.client.get("/account/").text
    assert "Laptop" in page
    assert secret not in page + owner.client.get("/account/download/").text + str(owner.client.cookies)
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            assert secret not in str(cursor.fetchall())


def test_reloading_makes_no_second_key(owner):
    create(owner)
    assert "already have a key with this name" in create(owner).text
    assert owner.api_keys.count() == 1


def test_keys_need_a_name_and_are_limited_in_number(owner, monkeypatch):
    monkeypatch.setattr(forms, "MAX_KEYS", 1)
    assert "Name the key" in create(owner, " ").text
    create(owner)
    assert "Delete one first" in create(owner, "Phone").text


def test_only_its_owner_can_revoke_a_key(owner, outsider):
    secret = create(owner).context["secret"]
    address = f"/account/keys/{owner.api_keys.get().pk}/revoke/"
    assert outsider.client.post(address).status_code == 404
    assert ApiKey.use(secret)
    owner.client.post(address)
    assert ApiKey.use(secret) is None
