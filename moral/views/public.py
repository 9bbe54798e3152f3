from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from inference.foundations import FOUNDATIONS
from moral.metrics import SiteMetrics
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
def health(request: HttpRequest, needs_model: bool = True) -> HttpResponse:
    try:
        status = "no model" if WorkerStatus.outage() and needs_model else "ok"
    except DatabaseError:
        status = "no database"
    return JsonResponse({"status": status}, status=200 if status == "ok" else 503)


@login_not_required
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    token = settings.METRICS_TOKEN
    if not token:
        raise Http404
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}"):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(SiteMetrics()), content_type=CONTENT_TYPE_LATEST)
