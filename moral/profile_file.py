"""Profiles as a JSON file. The account download has the same "profiles" list, so it imports too."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from pydantic_core import from_json

from inference.errors import InvalidInput
from inference.foundations import FOUNDATION_KEYS
from inference.profile import MAX_WEIGHT, Profile
from moral.forms import MAX_PROFILES, NAME_CHARS, ProfileForm, numbered_names, tidy_name

FORMAT = "comvas-profiles"
VERSION = 1
MAX_MEGABYTES = 10  # For an account download, which holds its owner's whole history.


class ImportForm(forms.Form):
    file = forms.FileField(
        label="JSON file",
        help_text=f"Exported profiles, or an account’s data download. Up to {MAX_MEGABYTES} MB.",
        widget=forms.FileInput({"accept": ".json,application/json"}),
        error_messages={"required": "Choose a file first.", "empty": "The file is empty."},
    )


def profiles_record(user: User) -> dict[str, Any]:
    profiles = list(user.profiles.values("name", "weights", "is_default"))
    return {"format": FORMAT, "version": VERSION, "profiles": profiles}


def import_profiles(user: User, file: UploadedFile) -> tuple[int, int]:
    """Add all of a file's profiles or none. Returns how many were added, and how many were there already."""
    entries = _entries(_parse(file))
    added = 0
    with transaction.atomic():
        User.objects.select_for_update().get(pk=user.pk)  # The same file twice at once adds nothing twice.
        # The first profile that a user saves becomes the default.
        for number, entry in sorted(enumerate(entries, 1), key=lambda pair: not pair[1].get("is_default")):
            try:
                added += _add(user, _name(entry), _weights(entry))
            except InvalidInput as error:
                raise InvalidInput(f"Profile {number} in the file: {error} Nothing was imported.") from None
    return added, len(entries) - added


def _parse(file: UploadedFile) -> Any:
    if (file.size or 0) > MAX_MEGABYTES * 1_000_000:
        raise InvalidInput(f"The file is larger than {MAX_MEGABYTES} MB, which is the limit.")
    try:
        return from_json(file.read().decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InvalidInput("The file is not UTF-8 text. Save it as UTF-8 and try again.") from None
    except ValueError as error:
        raise InvalidInput(f"The file is not valid JSON: {error}.") from None


def _entries(document: Any) -> list[dict[str, Any]]:
    entries = document.get("profiles") if isinstance(document, dict) else None
    if isinstance(document, dict) and document.get("version", VERSION) not in (VERSION, str(VERSION)):
        raise InvalidInput(
            f"The file is in another version of the format. This ComVas reads version {VERSION}."
        )
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InvalidInput("The file has no “profiles” list. Use one from “Export” or “Download my data”.")
    if not entries:
        raise InvalidInput("The file holds no profiles.")
    if len(entries) > MAX_PROFILES:
        raise InvalidInput(f"The file holds {len(entries):,} profiles, and the limit is {MAX_PROFILES}.")
    return entries


def _name(entry: dict[str, Any]) -> str:
    name = tidy_name(entry["name"]) if isinstance(entry.get("name"), str) else ""
    if not 0 < len(name) <= NAME_CHARS:
        raise InvalidInput(f"It needs a “name” of up to {NAME_CHARS} characters.")
    return name


def _weights(entry: dict[str, Any]) -> dict[str, float]:
    given = entry.get("weights")
    if not isinstance(given, dict):
        raise InvalidInput('It needs “weights”, such as {"care": 5, "fairness": 3}.')
    weights: dict[str, float] = {}
    for name, weight in given.items():
        key = name.strip().lower()[:NAME_CHARS]
        if key in weights:
            raise InvalidInput(f"It names {key} twice.")
        if key in FOUNDATION_KEYS and (isinstance(weight, bool) or weight not in range(MAX_WEIGHT + 1)):
            raise InvalidInput(
                f"The weight of {key} must be a whole number from 0 to {MAX_WEIGHT}, unquoted."
            )
        weights[key] = weight
    return dict(Profile(weights).weights)


def _add(user: User, name: str, weights: dict[str, float]) -> bool:
    """A profile never replaces another: under a name that is taken, it gets a number."""
    own = {profile.name.casefold(): profile.weights for profile in user.profiles.all()}
    name = next(one for one in numbered_names(name) if own.get(one.casefold(), weights) == weights)
    if name.casefold() in own:
        return False
    form = ProfileForm.for_new(user, {**weights, "name": name})
    if not form.is_valid():
        raise InvalidInput(" ".join(str(error) for errors in form.errors.values() for error in errors))
    form.save()
    return True
