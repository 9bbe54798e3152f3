from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from inference.profile import Profile
from moral.forms import ProfileForm
from moral.models import MoralProfile
from moral.starters import PRESETS
from moral.views import UserRequest


@require_safe
def listing(request: UserRequest) -> HttpResponse:
    context = {"profiles": request.user.profiles.all(), "sample": PRESETS["Compassionate"].weights}
    return render(request, "moral/profiles.html", context)


def edit(request: UserRequest, pk: int | None = None) -> HttpResponse:
    if pk is None:
        profile = MoralProfile(user=request.user, weights=Profile.equal().weights)
    else:
        profile = get_object_or_404(request.user.profiles, pk=pk)
    form = ProfileForm(request.POST if request.method == "POST" else None, instance=profile)
    if not form.is_valid():
        return render(request, "moral/edit_profile.html", {"form": form, "presets": PRESETS})
    with transaction.atomic():
        is_first = not request.user.profiles.exists()
        form.save()
        _keep_a_default(request)
    messages.success(request, "Your profile is saved.")
    return redirect("ask" if is_first else "profiles")


@require_POST
def make_default(request: UserRequest, pk: int) -> HttpResponse:
    get_object_or_404(request.user.profiles, pk=pk).make_default()
    messages.success(request, "Your default profile has been changed.")
    return redirect("profiles")


def delete(request: UserRequest, pk: int) -> HttpResponse:
    profile = get_object_or_404(request.user.profiles, pk=pk)
    if request.method != "POST":
        return render(request, "moral/delete_profile.html", {"profile": profile})
    with transaction.atomic():
        profile.delete()
        _keep_a_default(request)
    messages.success(request, "The profile has been deleted.")
    return redirect("profiles")


def _keep_a_default(request: UserRequest) -> None:
    first = request.user.profiles.first()  # The default sorts first.
    if first and not first.is_default:
        first.make_default()
