from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from moral.models import BaseModel, SiteSettings, WorkerStatus


@admin.register(SiteSettings)
class SiteSettingsAdmin(admin.ModelAdmin):
    fieldsets = [
        ("Accounts", {"fields": ["sign_up"]}),
        ("Safety", {"fields": ["emergency_help"]}),
        ("Privacy", {"fields": ["retention_days"]}),
        ("Limits", {"fields": ["questions_per_hour", "open_consultations", "queue_limit"]}),
        ("Personal models", {"fields": ["personal_models"]}),
    ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        return redirect("admin:moral_sitesettings_change", SiteSettings.load().pk)


@admin.register(BaseModel)
class BaseModelAdmin(admin.ModelAdmin):
    list_display = ["name", "label", "offered", "position", "running"]
    list_editable = ["label", "offered", "position"]

    @admin.display(boolean=True, description="An engine runs it")
    def running(self, model: BaseModel) -> bool:
        return model.name in WorkerStatus.running_models()
