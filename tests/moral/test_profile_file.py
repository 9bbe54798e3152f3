import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from moral import forms, profile_file

HOME = {"care": 5, "fairness": 3, "loyalty": 0, "authority": 1, "sanctity": 2}
WORK = HOME | {"care": 1}


def upload(user, content):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    return user.client.post("/profiles/import/", {"file": SimpleUploadedFile("p.json", data)}, follow=True)


def file_of(*entries):
    return {"version": 1, "profiles": [{"name": name, "weights": weights} for name, weights in entries]}


def held(user):
    return list(user.profiles.values_list("name", "weights", "is_default"))


@pytest.mark.parametrize("address", ["/profiles/export/", "/account/download/"])
def test_either_download_imports_into_another_account_once(owner, outsider, address):
    owner.profiles.create(name="Work", weights=WORK)
    owner.profiles.create(name="Chez l’été 🌻", weights=HOME, is_default=True)
    content = owner.client.get(address).content
    assert "Imported 2 profiles." in upload(outsider, content).text
    assert "Imported 0 profiles. You already had 2" in upload(outsider, content).text
    assert held(outsider) == held(owner)


def test_an_export_names_its_format_and_holds_only_ones_own(owner, outsider):
    outsider.profiles.create(name="Liquorice", weights=HOME)
    assert owner.client.get("/profiles/export/").json() == {
        "format": "comvas-profiles",
        "version": 1,
        "profiles": [],
    }


def test_a_taken_name_gets_a_number_and_the_default_stays(owner):
    name = "h" * forms.NAME_CHARS
    owner.profiles.create(name=name.upper(), weights=HOME, is_default=True)
    for _ in range(2):
        upload(owner, {"profiles": [{"name": name, "weights": WORK, "is_default": True}]})
    assert held(owner) == [(name.upper(), HOME, True), (f"{name[:-2]} 2", WORK, False)]


def test_a_file_edited_by_hand_reads_like_a_clean_one(owner):
    entry = '{"name": " My  cafe\u0301 ", "note": 1, "weights": {"Care": 5.0, " FAIRNESS": 3}}'
    text = f'{{"profiles": [\r\n{entry}]}}\r\n'
    upload(owner, text.encode("utf-8-sig"))
    assert held(owner) == [("My café", dict.fromkeys(HOME, 0) | {"care": 5, "fairness": 3}, True)]
    assert type(owner.profiles.get().weights["care"]) is int


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "The file is empty."),
        (b'{"profiles":\n[,]}', "line 2 column 2"),
        (b"[" * 9000, "not valid JSON"),
        (b'{"profiles": [{"name": "\\ud800"}]}', "not valid JSON"),
        ("{}".encode("utf-16"), "not UTF-8"),
        ([], "no “profiles” list"),
        ({"profiles": [1]}, "no “profiles” list"),
        ({"version": 2}, "reads version 1"),
        (file_of(), "holds no profiles"),
        (file_of(*[("A", HOME)] * 31), "the limit is 30"),
        (file_of(("A", HOME), (None, HOME)), "Profile 2 in the file: It needs a “name”"),
        (file_of(("A", HOME), ("B\0", HOME)), "Null characters"),
        (file_of(("A", [5, 3])), "It needs “weights”"),
        (file_of(("A", {"<b>liberty": 3})), "“&lt;b&gt;liberty” is not a foundation"),
        (file_of(("A", {"care": 1, "Care": 2})), "names care twice"),
        (file_of(("A", {"care": 0})), "at least one value"),
        *[(file_of(("A", {"care": odd})), "whole number") for odd in (2.5, 6, "5", True, None, float("nan"))],
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_its_fault_and_imports_nothing(owner, content, words):
    assert words in upload(owner, content).text
    assert not owner.profiles.exists()


def test_the_limits_on_size_and_number_hold(owner, monkeypatch):
    monkeypatch.setattr(forms, "MAX_PROFILES", 1)
    assert "Nothing was imported" in upload(owner, file_of(("A", HOME), ("B", WORK))).text
    monkeypatch.setattr(profile_file, "MAX_MEGABYTES", 1)
    assert "larger than 1 MB" in upload(owner, b" " * 1_000_001).text
    assert not owner.profiles.exists()
