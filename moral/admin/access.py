"""The record of each look at consultations, and the pages that show it."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.contrib import admin
from django.db import connection
from django.http import HttpRequest

from moral.models import AccessRecord, Consultation


def record_access(request: HttpRequest, action: AccessRecord.Action, seen: Iterable[Consultation]) -> None:
    ids = [str(consultation.pk) for consultation in seen]
    AccessRecord.objects.create(admin=request.user.get_username(), action=action, consultations=ids)


class ReadOnlyAdmin(admin.ModelAdmin):
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False
    list_per_page = 50

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(AccessRecord)
class AccessRecordAdmin(ReadOnlyAdmin):
    list_display = ["at", "admin", "action", "how_many"]
    list_filter = ["action", "admin", "at"]
    search_fields = ["consultations"]
    search_help_text = "A consultation’s id."

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        try:
            search_term = str(UUID(search_term.strip()))
        except ValueError:
            pass
        else:
            if connection.features.supports_json_field_contains:  # Far quicker than reading it as text.
                return queryset.filter(consultations__contains=[search_term]), False
        return super().get_search_results(request, queryset, search_term)

    @admin.display(description="Consultations")
    def how_many(self, record: AccessRecord) -> int:
        return len(record.consultations)
