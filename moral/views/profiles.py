from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST, require_safe

from inference.errors import InvalidInput
from moral import export, profile_file
from moral.forms import ProfileForm
from moral.models import MoralProfile, QuestionnaireProgress
from moral.profile_file import ImportForm
from moral.questionnaire import items
from moral.starters import PRESETS
from moral.views import UserRequest


@require_safe
def listing(request: UserRequest) -> HttpResponse:
    context = {
        "profiles": request.user.profiles.all(),
        "sample": PRESETS["Compassionate"].weights,
        "answered": items.count_answered(QuestionnaireProgress.answers_of(request.user)),
        "total": len(items.ITEMS),
    }
    return render(request, "moral/profiles.html", context)


def edit(request: UserRequest, pk: int | None = None) -> HttpResponse:
    data = request.POST if request.method == "POST" else None
    if pk is None:
        form = ProfileForm.for_new(request.user, data)
    else:
        form = ProfileForm(data, instance=get_object_or_404(request.user.profiles, pk=pk))
    if form.is_valid():
        return save_profile(request, form)
    return render(request, "moral/edit_profile.html", {"form": form, "presets": PRESETS})


def save_profile(request: UserRequest, form: ProfileForm) -> HttpResponse:
    is_first = not request.user.profiles.exists()
    form.save()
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
        MoralProfile.keep_a_default(request.user.pk)
    messages.success(request, "The profile has been deleted.")
    return redirect("profiles")


@require_safe
def download(request: UserRequest) -> HttpResponse:
    return export.download("comvas-profiles", profile_file.profiles_record(request.user))


def upload(request: UserRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        try:
            added, known = profile_file.import_profiles(request.user, form.cleaned_data["file"])
        except InvalidInput as error:
            form.add_error("file", str(error))
        else:
            skipped = f" You already had {known} of those in the file." if known else ""
            messages.success(request, f"Imported {added} profile{pluralize(added)}.{skipped}")
            return redirect("profiles")
    return render(request, "moral/import_profiles.html", {"form": form})
