import pytest

from moral import forms

WEIGHTS = {"care": 5, "fairness": 4, "loyalty": 0, "authority": 1, "sanctity": 2}


def save(user, name, address="/profiles/new/", **weights):
    return user.client.post(address, {"name": name, **WEIGHTS, **weights})


def default_names(user):
    return [profile.name for profile in user.profiles.filter(is_default=True)]


def test_there_is_always_exactly_one_default(owner):
    for name in ("Home", "Work", "Club"):
        save(owner, name)
    assert default_names(owner) == ["Home"]
    club = owner.profiles.get(name="Club")
    owner.client.post(f"/profiles/{club.pk}/default/")
    assert default_names(owner) == ["Club"]
    owner.client.post(f"/profiles/{club.pk}/delete/")
    assert default_names(owner) == ["Home"]


def test_editing_changes_the_weights_and_keeps_the_name(owner):
    save(owner, "Home")
    save(owner, "Home", f"/profiles/{owner.profiles.get().pk}/", care=1)
    assert owner.profiles.get().weights == WEIGHTS | {"care": 1}


def test_an_all_zero_profile_is_refused_and_its_name_kept(owner):
    page = save(owner, "Nothing much", **dict.fromkeys(WEIGHTS, 0)).text
    assert "Give at least one value a weight above 0." in page
    assert 'value="Nothing much"' in page
    assert not owner.profiles.exists()


@pytest.mark.parametrize("weight", ["6", "-1", "nan", "two", ""])
def test_a_weight_off_the_scale_is_refused(owner, weight):
    assert "care" in save(owner, "Odd", care=weight).context["form"].errors
    assert not owner.profiles.exists()


def test_names_are_distinct_for_one_user_only(owner, outsider):
    save(owner, "Été")
    assert "already have a profile with this name" in save(owner, " ÉTÉ ").text
    assert save(outsider, "Été").status_code == 302


def test_the_number_of_profiles_is_limited_but_editing_is_not(owner, monkeypatch):
    monkeypatch.setattr(forms, "MAX_PROFILES", 1)
    save(owner, "Home")
    assert "Delete one first" in save(owner, "Work").text
    assert save(owner, "Renamed", f"/profiles/{owner.profiles.get().pk}/").status_code == 302
