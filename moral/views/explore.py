"""What a user does with a finished answer: try other weights, ask more, and rate it."""

from collections.abc import Callable
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from inference.errors import InvalidInput
from inference.profile import Profile
from moral import consultations
from moral.admission import Refusal
from moral.models import Answer, Consultation
from moral.result_forms import FollowUpForm, RatingForm, WhatIfForm
from moral.views import UserRequest
from moral.views.result_page import render_result
from moral.voices import OWN_VOICES


def what_if(request: UserRequest, pk: UUID) -> HttpResponse:
    original = get_object_or_404(request.user.consultations.asked(), pk=pk)
    form = WhatIfForm(request.POST)
    return _send(request, original, lambda: consultations.what_if(original, Profile(form.cleaned_data)), form)


def follow_up(request: UserRequest, pk: UUID) -> HttpResponse:
    earlier = get_object_or_404(request.user.consultations.asked(), pk=pk)
    form = FollowUpForm(request.POST)
    return _send(
        request, earlier, lambda: consultations.follow_up(earlier, form.cleaned_data["question"]), form
    )


def _send(
    request: UserRequest, consultation: Consultation, start: Callable[[], Consultation], form: forms.Form
) -> HttpResponse:
    """Go to what `start` makes, or back to the page with the form as it was filled in."""
    if request.method != "POST":  # As after signing in again.
        return redirect(consultation)
    status = 200
    if form.is_valid():
        try:
            return redirect(start())
        except (InvalidInput, Refusal) as error:
            form.add_error(None, str(error))
            status = error.status if isinstance(error, Refusal) else status
    return render_result(request, consultation, form, status)


@require_POST
@transaction.atomic
def rate(request: UserRequest, pk: UUID) -> HttpResponse:
    # Locked, so that a rating cannot land on an answer that a retry is replacing.
    consultation = get_object_or_404(request.user.consultations.select_for_update(), pk=pk)
    rateable = consultation.answers.filter(voice__in=OWN_VOICES, status=Answer.Status.DONE)
    answer = next((one for one in rateable if one.voice == request.POST.get("voice")), None)
    form = RatingForm(request.POST)
    problem = ""
    if not answer:
        problem = "Only a finished answer that was written for your profile can be rated."
    elif not form.is_valid():
        problem = "A rating is a whole number from 1 to 5."
    else:
        form.save(answer)
    if not request.accepts("text/html"):  # The page's script.
        return HttpResponse(problem, content_type="text/plain", status=400 if problem else 200)
    messages.add_message(request, messages.ERROR if problem else messages.SUCCESS, problem or "Rating saved.")
    return redirect(consultation)
