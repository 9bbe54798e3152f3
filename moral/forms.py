import unicodedata
from collections.abc import Iterator
from itertools import count
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from inference.errors import InvalidInput
from inference.foundations import FOUNDATION_KEYS, FOUNDATIONS, Foundation
from inference.profile import MAX_WEIGHT, Profile
from inference.question import clean_question
from moral.models import ApiKey, BaseModel, MoralProfile

EQUAL = "equal"
MAX_PROFILES = 30
MAX_KEYS = 20
NAME_CHARS = 60


class QuestionField(forms.Field):
    widget = forms.Textarea  # With no maxlength, which would silently cut a pasted question.

    def clean(self, value: str | None) -> str:
        try:
            return clean_question(value or "")
        except InvalidInput as error:
            raise forms.ValidationError(str(error)) from None


class AskForm(forms.Form):
    question = QuestionField()
    profile = forms.ChoiceField(
        required=False, error_messages={"invalid_choice": "That profile no longer exists. Choose another."}
    )
    base_model = forms.ChoiceField(
        required=False, error_messages={"invalid_choice": "That model is no longer offered. Choose another."}
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.profiles = {str(one.pk): one for one in user.profiles.all()} | {EQUAL: MoralProfile.equal()}
        self.base_models = {str(model.pk): model for model in BaseModel.on_offer()}
        for name, options in (("profile", self.profiles), ("base_model", self.base_models)):
            self.fields[name].choices = [(key, str(option)) for key, option in options.items()]  # type: ignore[attr-defined]
            self.initial[name] = next(iter(options), "")

    def clean_profile(self) -> MoralProfile:
        return self.profiles[self.cleaned_data["profile"] or self.initial["profile"]]

    def clean_base_model(self) -> str:
        chosen = self.base_models.get(self.cleaned_data["base_model"] or self.initial["base_model"])
        return chosen.name if chosen else ""


def tidy_name(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _new_name(text: str, others: QuerySet[Any], kind: str, limit: int) -> str:
    name = tidy_name(text)
    if name.casefold() in (other.name.casefold() for other in others):
        raise forms.ValidationError(f"You already have a {kind} with this name.")
    if len(others) >= limit:
        raise forms.ValidationError(f"You can keep up to {limit} {kind}s. Delete one first.")
    return name


def numbered_names(name: str) -> Iterator[str]:
    """The name, then "name 2", "name 3" and so on."""
    yield name
    for suffix in (f" {number}" for number in count(2)):
        yield name[: NAME_CHARS - len(suffix)].rstrip() + suffix


class ProfileForm(forms.ModelForm):
    class Meta:
        model = MoralProfile
        fields = ["name"]
        error_messages = {"name": {"required": "Give the profile a name."}}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for foundation in FOUNDATIONS:
            self.fields[foundation.key] = forms.IntegerField(
                help_text=foundation.meaning,
                min_value=0,
                max_value=MAX_WEIGHT,
                initial=self.instance.weights[foundation.key],
                widget=forms.NumberInput({"type": "range"}),
            )

    @classmethod
    def for_new(cls, user: User, data: Any = None) -> "ProfileForm":
        return cls(data, instance=MoralProfile(user=user, weights=Profile.equal().weights))

    @transaction.atomic
    def save(self, commit: bool = True) -> MoralProfile:
        profile = super().save(commit)
        MoralProfile.keep_a_default(profile.user_id)
        return profile

    def sliders(self) -> list[tuple[Foundation, forms.BoundField]]:
        return [(foundation, self[foundation.key]) for foundation in FOUNDATIONS]

    def shown_weights(self) -> dict[str, float]:
        if not self.is_bound:
            return self.instance.weights
        return {key: self.cleaned_data.get(key, 0) for key in FOUNDATION_KEYS}

    def clean_name(self) -> str:
        others = self.instance.user.profiles.exclude(pk=self.instance.pk)
        return _new_name(self.cleaned_data["name"], others, "profile", MAX_PROFILES)

    def clean(self) -> None:
        if all(key in self.cleaned_data for key in FOUNDATION_KEYS):
            try:
                self.instance.weights = Profile(self.shown_weights()).weights
            except InvalidInput as error:
                raise forms.ValidationError(str(error)) from None


class ApiKeyForm(forms.ModelForm):
    class Meta:
        model = ApiKey
        fields = ["name"]
        error_messages = {"name": {"required": "Name the key after the program that will use it."}}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # The form is at the foot of its page, where an error would be out of sight.
        self.fields["name"].widget.attrs |= {"autocomplete": "off", "autofocus": self.is_bound}

    def clean_name(self) -> str:
        return _new_name(self.cleaned_data["name"], self.instance.user.api_keys.all(), "key", MAX_KEYS)


class SearchForm(forms.Form):
    q = forms.CharField(required=False, max_length=200)
