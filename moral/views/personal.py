from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from inference.errors import InvalidInput
from moral.models import PersonalModel, SiteSettings
from moral.personal import orders
from moral.views import UserRequest


@require_safe
def progress(request: UserRequest, pk: int) -> HttpResponse:
    profile = get_object_or_404(request.user.profiles, pk=pk)
    if not SiteSettings.load().personal_models:
        raise Http404
    return render(request, "parts/personal_model.html", {"profile": profile})


@require_POST
def train(request: UserRequest, pk: int) -> HttpResponse:
    try:
        orders.order(get_object_or_404(request.user.profiles, pk=pk))
    except InvalidInput as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, "Your personal model has been asked for. You can leave this page.")
    return redirect("profiles")


@require_POST
def cancel(request: UserRequest, pk: int) -> HttpResponse:
    if orders.cancel(get_object_or_404(request.user.profiles, pk=pk)):
        messages.success(request, "The training has been cancelled.")
    else:
        messages.info(request, "The training had already ended.")
    return redirect("profiles")


def delete(request: UserRequest, pk: int) -> HttpResponse:
    personal = get_object_or_404(PersonalModel, profile=pk, profile__user=request.user)
    if request.method != "POST":
        return render(request, "moral/delete_personal_model.html", {"profile": personal.profile})
    personal.delete()
    messages.success(request, "The personal model has been deleted.")
    return redirect("profiles")
