from allauth.account.forms import ReauthenticateForm
from django.contrib import auth, messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from moral import export
from moral.views import UserRequest


@require_safe
def overview(request: UserRequest) -> HttpResponse:
    return render(request, "moral/account.html")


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
