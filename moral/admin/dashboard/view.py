from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from moral.admin.dashboard.figures import Figures
from moral.admin.dashboard.panels import PANELS

PERIODS = {"7": 7, "30": 30, "90": 90}


def dashboard(request: HttpRequest) -> HttpResponse:
    days = PERIODS.get(request.GET.get("days", ""), 30)
    figures = Figures.of_last(days)
    context = {
        "title": "Dashboard",
        "days": days,
        "periods": PERIODS.values(),
        "panels": [panel(figures) for panel in PANELS],
        "sample": figures.sample_size(),
    }
    return render(request, "admin/dashboard.html", admin.site.each_context(request) | context)
