from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from inference.foundations import FOUNDATIONS
from inference.prompts import STRONG_WEIGHT, heard_foundations
from moral.forms import ProfileForm, numbered_names
from moral.models import QuestionnaireProgress
from moral.questionnaire import items
from moral.questionnaire.forms import SCORE_FORMS, PageForm, ScoresForm
from moral.questionnaire.weights import profile_from
from moral.views import UserRequest
from moral.views.profiles import save_profile


def questions(request: UserRequest) -> HttpResponse:
    answers = QuestionnaireProgress.answers_of(request.user)
    if "page" not in request.GET:
        return _go_to(items.first_unfinished(answers))
    page = Paginator(items.PAGES, 1).get_page(request.GET["page"])
    form = PageForm(page[0], request.POST if request.method == "POST" else None, initial=answers)
    if form.is_bound:
        complete = form.is_valid()
        QuestionnaireProgress.record(request.user, form.cleaned_data)
        answers |= form.cleaned_data
        match request.POST.get("go"):
            case "nowhere":  # The page's script, saving an answer as it is given.
                return HttpResponse(status=204)
            case "back":
                return _go_to(max(page.number - 1, 1))
            case "away":
                messages.success(request, "Your answers so far are kept. Carry on whenever you like.")
                return redirect("profiles")
        if complete:
            return _go_to(page.number + 1 if page.has_next() else items.first_unfinished(answers))
    context = {
        "form": form,
        "page": page,
        "part": page[0].part,
        "answered": items.count_answered(answers),
        "total": len(items.ITEMS),
    }
    return render(request, "moral/questionnaire.html", context)


def result(request: UserRequest) -> HttpResponse:
    answers = QuestionnaireProgress.answers_of(request.user)
    if unfinished := items.first_unfinished(answers):
        return _go_to(unfinished)
    scores = items.scores(answers)
    form = _naming_form(request, scores, "My values")
    if not form.is_valid():
        return _explain(request, scores, form)
    response = save_profile(request, form)
    QuestionnaireProgress.objects.filter(user=request.user).delete()
    return response


@require_POST
def restart(request: UserRequest) -> HttpResponse:
    QuestionnaireProgress.objects.filter(user=request.user).delete()
    return _go_to(1)


def enter_scores(request: UserRequest, kind: type[ScoresForm]) -> HttpResponse:
    entered = kind(request.POST if request.method == "POST" else None)
    if not entered.is_valid() or "change" in request.POST:
        return render(
            request, "moral/enter_scores.html", {"form": entered, "kinds": [k() for k in SCORE_FORMS]}
        )
    form = _naming_form(request, entered.scores(), f"My {kind.instrument}")
    if form.is_valid():
        return save_profile(request, form)
    return _explain(request, entered.scores(), form, entered=entered)


def _go_to(page: int | None) -> HttpResponse:
    return redirect(f"{reverse('questionnaire')}?page={page}" if page else "questionnaire_result")


def _naming_form(request: UserRequest, scores: Mapping[str, Fraction], name: str) -> ProfileForm:
    """Always for a new profile, so that a retake replaces nothing."""
    if "name" in request.POST:
        return ProfileForm.for_new(
            request.user, {**profile_from(scores).weights, "name": request.POST["name"]}
        )
    taken = {profile.name.casefold() for profile in request.user.profiles.all()}
    form = ProfileForm.for_new(request.user)
    form.initial["name"] = next(one for one in numbered_names(name) if one.casefold() not in taken)
    return form


def _explain(
    request: UserRequest, scores: Mapping[str, Fraction], form: ProfileForm, **context: Any
) -> HttpResponse:
    profile = profile_from(scores)
    weights, heard = profile.weights, heard_foundations(profile)
    rows = [
        {
            "foundation": one,
            "score": float(scores[one.key]),
            "weight": weights[one.key],
            "heard": one.key in heard,
        }
        for one in sorted(FOUNDATIONS, key=lambda one: -scores[one.key])
    ]
    top = max(weights.values())
    context |= {
        "form": form,
        "weights": weights,
        "rows": rows,
        "top": top,
        "leaders": [one.key for one in FOUNDATIONS if weights[one.key] == top],
        "strong": STRONG_WEIGHT,
    }
    return render(request, "moral/found_profile.html", context)
