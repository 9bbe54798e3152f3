from allauth.account.forms import ReauthenticateForm
from django.conf import settings
from django.contrib import auth, messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from moral import export
from moral.api.catalogue import DEFAULT_MODEL
from moral.forms import ApiKeyForm
from moral.models import ApiKey
from moral.views import UserRequest


@require_safe
def overview(request: UserRequest) -> HttpResponse:
    return render(request, "moral/account.html", {"key_form": ApiKeyForm()})


def create_key(request: UserRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("account")
    form = ApiKeyForm(request.POST, instance=ApiKey(user=request.user))
    if not form.is_valid():
        return render(request, "moral/account.html", {"key_form": form})
    # Shown in this response alone: after a redirect, the secret would have had to be stored.
    address = f"{settings.PUBLIC_ORIGIN}/v1" if settings.PUBLIC_ORIGIN else request.build_absolute_uri("/v1")
    context = {
        "key": form.instance,
        "secret": form.instance.issue(),
        "address": address,
        "model": DEFAULT_MODEL,
    }
    return render(request, "moral/new_key.html", context)


@require_POST
def revoke_key(request: UserRequest, pk: int) -> HttpResponse:
    get_object_or_404(request.user.api_keys, pk=pk).delete()
    messages.success(request, "The key has been revoked.")
    return redirect("account")


@require_safe
def download_data(request: UserRequest) -> HttpResponse:
    return export.download("comvas-data", export.account_record(request.user))


def delete(request: UserRequest) -> HttpResponse:
    user = request.user
    form = ReauthenticateForm(request.POST if request.method == "POST" else None, user=user)
    if not form.is_valid():
        return render(request, "moral/delete_account.html", {"form": form})
    auth.logout(request)
    user.delete()
    messages.success(request, "Your account and everything in it have been deleted.")
    return redirect("welcome")
