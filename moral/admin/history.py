"""Everyone's consultations, behind one permission, with a record of each look."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.text import Truncator

from moral import export
from moral.forms import SearchForm
from moral.models import AccessRecord, Consultation
from moral.templatetags.comvas import by_foundation
from moral.voices import TITLES, source_label


def record_access(request: HttpRequest, action: AccessRecord.Action, seen: Iterable[Consultation]) -> None:
    ids = [str(consultation.pk) for consultation in seen]
    AccessRecord.objects.create(admin=request.user.get_username(), action=action, consultations=ids)


class ReadOnlyAdmin(admin.ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Consultation)
class ConsultationAdmin(ReadOnlyAdmin):
    list_display = ["opening", "user", "profile_name", "state", "flag", "created_at"]
    list_filter = ["state", "flag", "created_at", "base_model"]
    list_select_related = ["user"]
    view_on_site = False
    list_per_page = 50
    search_fields = ["question"]
    search_help_text = "Words from the question or the primary answer, or an exact username."
    show_full_result_count = False
    actions = ["export_json"]
    fieldsets = [
        (None, {"fields": ["question", "user", "profile_name", "profile_weights", "created_at"]}),
        ("Answers", {"fields": ["all_answers"], "classes": ["answers"]}),
        ("Outcome", {"fields": ["state", "failure", "flag", "guidance", "finished_at", "seed", "attempt"]}),
    ]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("moral.read_history")

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_view_permission(request) and super().has_delete_permission(request, obj)

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        if not self.has_view_permission(request):
            raise PermissionDenied  # Before the look-up, whose outcome would show which ids exist.
        return super().get_object(request, object_id, from_field)

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        form = SearchForm({"q": search_term})
        if not form.is_valid():
            self.message_user(request, " ".join(map(str, form.errors["q"])), messages.ERROR)
            return queryset.none(), False
        words = form.cleaned_data["q"]
        return (queryset.search(words) | queryset.filter(user__username=words) if words else queryset), False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        response = super().changelist_view(request, extra_context)
        if changelist := (getattr(response, "context_data", None) or {}).get("cl"):
            record_access(request, AccessRecord.Action.LISTED, changelist.result_list)
        return response

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> Any:
        record_access(request, AccessRecord.Action.OPENED, [context["original"]])
        return super().render_change_form(request, context, *args, **kwargs)

    @admin.action(description="Export selected consultations as JSON", permissions=["view"])
    def export_json(self, request: HttpRequest, queryset: QuerySet[Consultation]) -> HttpResponse:
        chosen = list(queryset.prefetch_related("answers"))
        record_access(request, AccessRecord.Action.EXPORTED, chosen)
        records = [{"user": one.user.username, **export.consultation_record(one)} for one in chosen]
        return export.download("comvas-history", {"consultations": records})

    @admin.display(description="Question")
    def opening(self, consultation: Consultation) -> str:
        return Truncator(consultation.question).chars(90)

    @admin.display(description="Weights")
    def profile_weights(self, consultation: Consultation) -> str:
        return ", ".join(f"{one.name} {weight}" for one, weight in by_foundation(consultation.weights))

    @admin.display(description="Answers")
    def all_answers(self, consultation: Consultation) -> str:
        rows = [
            (TITLES[one.voice], one, source_label(one.voice, one.model, one.bundle))
            for one in consultation.ordered_answers()
        ]
        return render_to_string("admin/answers.html", {"rows": rows})


@admin.register(AccessRecord)
class AccessRecordAdmin(ReadOnlyAdmin):
    list_display = ["at", "admin", "action", "how_many"]
    list_filter = ["action", "admin", "at"]
    search_fields = ["consultations"]
    search_help_text = "A consultation’s id."

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @admin.display(description="Consultations")
    def how_many(self, record: AccessRecord) -> int:
        return len(record.consultations)
