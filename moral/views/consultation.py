from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from inference.events import AGGREGATE, BASE, VALUE_PROMPTED
from inference.foundations import FOUNDATION_KEYS
from moral import consultations
from moral.admission import Refusal
from moral.snapshot import Snapshot, take_snapshot
from moral.views import UserRequest
from moral.voices import DESCRIPTIONS, TITLES


def _snapshot_or_404(request: UserRequest, pk: UUID) -> Snapshot:
    if found := take_snapshot(pk, request.user.pk):
        return found
    raise Http404


@require_safe
def result(request: UserRequest, pk: UUID) -> HttpResponse:
    consultation = get_object_or_404(request.user.consultations, pk=pk)
    now = _snapshot_or_404(request, pk)
    cards = {
        voice: {
            **answer,
            "voice": voice,
            "title": TITLES[voice],
            "description": DESCRIPTIONS[voice],
            "weight": consultation.weights.get(voice),
        }
        for voice, answer in now["answers"].items()
    }
    context = {
        "consultation": consultation,
        "now": now,
        "primary": cards[AGGREGATE],
        "perspectives": [cards[key] for key in FOUNDATION_KEYS],
        "baselines": [cards[BASE], cards[VALUE_PROMPTED]],
    }
    return render(request, "moral/result.html", context)


@require_safe
def snapshot(request: UserRequest, pk: UUID) -> HttpResponse:
    """What the page falls back on while it has no socket."""
    return JsonResponse(_snapshot_or_404(request, pk))


@require_POST
def stop(request: UserRequest, pk: UUID) -> HttpResponse:
    consultation = get_object_or_404(request.user.consultations, pk=pk)
    consultations.stop(consultation)
    return redirect(consultation)


@require_POST
def retry(request: UserRequest, pk: UUID) -> HttpResponse:
    consultation = get_object_or_404(request.user.consultations, pk=pk)
    try:
        consultations.retry(consultation)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect(consultation)


def delete(request: UserRequest, pk: UUID) -> HttpResponse:
    consultation = get_object_or_404(request.user.consultations, pk=pk)
    if request.method != "POST":
        return render(request, "moral/delete_consultation.html", {"consultation": consultation})
    consultation.delete()
    messages.success(request, "The consultation has been deleted.")
    return redirect("history")
