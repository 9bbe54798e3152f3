from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from inference.foundations import FOUNDATIONS
from moral.models import WorkerStatus
from moral.starters import PRESETS


@login_not_required
@require_safe
def welcome(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect("ask")
    context = {"foundations": FOUNDATIONS, "sample": PRESETS["Family first"].weights}
    return render(request, "moral/welcome.html", context)


@login_not_required
@require_safe
def help_page(request: HttpRequest) -> HttpResponse:
    return render(request, "moral/help.html")


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    try:
        status = "no model" if WorkerStatus.outage() else "ok"
    except DatabaseError:
        status = "no database"
    return JsonResponse({"status": status}, status=200 if status == "ok" else 503)
