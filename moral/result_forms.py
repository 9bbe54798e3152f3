"""The forms on a result page."""

from typing import Any

from django import forms

from inference.foundations import FOUNDATION_KEYS, FOUNDATIONS, Foundation
from inference.profile import MAX_WEIGHT
from inference.question import MAX_QUESTION_CHARS
from moral.forms import QuestionField
from moral.models import Answer, Rating
from moral.models.rating import SCALE


class FollowUpForm(forms.Form):
    limit = MAX_QUESTION_CHARS
    question = QuestionField()


class WhatIfForm(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for key in FOUNDATION_KEYS:
            self.fields[key] = forms.IntegerField(
                min_value=0, max_value=MAX_WEIGHT, widget=forms.NumberInput({"type": "range"})
            )

    def sliders(self) -> list[tuple[Foundation, forms.BoundField]]:
        return [(foundation, self[foundation.key]) for foundation in FOUNDATIONS]


def _score(question: str) -> forms.TypedChoiceField:
    return forms.TypedChoiceField(
        choices=SCALE, coerce=int, required=False, help_text=question, widget=forms.RadioSelect
    )


class RatingForm(forms.Form):
    value_fit = _score("Does it reflect these values?")
    engagement = _score("Did it hold your interest?")
    consistency = _score("Does it hang together?")
    clear = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def save(self, answer: Answer) -> None:
        """An aspect that was not sent keeps its score."""
        scores = {name: self.cleaned_data[name] for name in Rating.ASPECTS if self.cleaned_data[name]}
        if self.cleaned_data["clear"]:
            Rating.objects.filter(answer=answer).delete()
        elif scores:
            Rating.objects.update_or_create(answer=answer, defaults=scores)
