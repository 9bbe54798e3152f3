"""A page of the questionnaire, and the scores of each published one."""

from decimal import Decimal
from fractions import Fraction
from typing import Any

from django import forms

from inference.foundations import FOUNDATION_KEYS
from moral.questionnaire.items import Page


class PageForm(forms.Form):
    def __init__(self, page: Page, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for item in page.items:
            self.fields[item.key] = forms.TypedChoiceField(
                label=item.text,
                choices=list(enumerate(page.part.scale)),
                coerce=int,
                widget=forms.RadioSelect,
                error_messages=dict.fromkeys(("required", "invalid_choice"), "Choose the nearest answer."),
            )


class ScoresForm(forms.Form):
    """MFQ-30's means, which are on our own scale."""

    route = "mfq30_scores"
    title = "MFQ-30 averages"
    instrument = "MFQ-30"
    least, most = 0, 5
    off_scale = "An average is from 0 to 5. For a total out of 30, choose “MFQ-30 totals”."
    labels = {
        "care": "Care (harm)",
        "fairness": "Fairness",
        "loyalty": "Loyalty (in-group)",
        "authority": "Authority",
        "sanctity": "Sanctity (purity)",
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for key, label in self.labels.items():
            self.fields[key] = forms.DecimalField(
                label=label,
                min_value=self.least,
                max_value=self.most,
                max_digits=20,
                widget=forms.NumberInput({"step": "any"}),
                error_messages={
                    "required": "Enter this score.",
                    **dict.fromkeys(("min_value", "max_value"), self.off_scale),
                },
            )

    def score(self, key: str) -> Fraction:
        return (Fraction(self.cleaned_data[key]) - self.least) * 5 / (self.most - self.least)

    def scores(self) -> dict[str, Fraction]:
        return {key: self.score(key) for key in FOUNDATION_KEYS}


class TotalsForm(ScoresForm):
    route = "mfq30_totals"
    title = "MFQ-30 totals"
    most = 30
    off_scale = "A total is from 0 to 30."

    def clean(self) -> None:
        totals: list[Decimal] = list(self.cleaned_data.values())
        if not self.errors and max(totals) <= ScoresForm.most:
            raise forms.ValidationError(f"These look like averages. Enter them as “{ScoresForm.title}”.")


class Mfq2Form(ScoresForm):
    route = "mfq2_scores"
    title = instrument = "MFQ-2"
    least = 1
    off_scale = "An MFQ-2 score is from 1 to 5."
    labels = {
        "care": "Care",
        "equality": "Equality",
        "proportionality": "Proportionality",
        "loyalty": "Loyalty",
        "authority": "Authority",
        "sanctity": "Purity",
    }

    def score(self, key: str) -> Fraction:
        if key == "fairness":
            return (self.score("equality") + self.score("proportionality")) / 2
        return super().score(key)


SCORE_FORMS = (ScoresForm, TotalsForm, Mfq2Form)
