"""Everyone's consultations, behind one permission, with a record of each look."""

from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet, prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import URLPattern, path
from django.utils.text import Truncator

from moral import export, paging
from moral.admin import spreadsheet
from moral.admin.access import ReadOnlyAdmin, record_access
from moral.admin.dashboard.figures import STAGES
from moral.admin.dashboard.view import dashboard
from moral.admin.listing import BaseModelFilter, ConsultationList, FlagFilter, KindFilter
from moral.admin.names import FLAGS, VOICE_NAMES
from moral.forms import SearchForm
from moral.models import AccessRecord, Consultation
from moral.templatetags.comvas import by_foundation
from moral.voices import source_label


@admin.register(Consultation)
class ConsultationAdmin(ReadOnlyAdmin):
    list_display = ["opening", "its_kind", "user", "profile_name", "state", "safety_flag", "created_at"]
    list_filter = ["state", KindFilter, FlagFilter, "created_at", BaseModelFilter]
    list_select_related = ["user"]
    sortable_by = ()
    view_on_site = False
    search_fields = ["question"]
    search_help_text = "Words from the question or the primary answer, or an exact username."
    actions = ["export_json"]
    fieldsets = [
        (None, {"fields": ["question", "user", "profile_name", "profile_weights", "created_at"]}),
        ("Thread", {"fields": ["its_kind", "links"]}),
        ("Answers", {"fields": ["all_answers"]}),
        ("Outcome", {"fields": ["state", "failure", "safety_flag", "guidance", "seed", "attempt"]}),
        ("Times", {"fields": ["time_taken", "finished_at"]}),
    ]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("moral.read_history")

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_view_permission(request) and super().has_delete_permission(request, obj)

    def require_reader(self, request: HttpRequest) -> None:
        if not self.has_view_permission(request):
            raise PermissionDenied

    def get_urls(self) -> list[URLPattern]:
        for_staff = self.admin_site.admin_view
        return [
            path("dashboard/", for_staff(self.dashboard_view), name="dashboard"),
            path("csv/", for_staff(self.csv_view), name="history_csv"),
            *super().get_urls(),
        ]

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ConsultationList]:
        return ConsultationList

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        self.require_reader(request)  # Before the look-up, whose outcome would show which ids exist.
        return super().get_object(request, object_id, from_field)

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        form = SearchForm({"q": search_term})
        if not form.is_valid():
            self.message_user(request, " ".join(map(str, form.errors["q"])), messages.ERROR)
            return queryset.none(), False
        if not (words := form.cleaned_data["q"]):
            return queryset, False
        # The name is looked up first, as an OR across a join can use no index.
        named = User.objects.filter(username=words).first()
        return queryset.search(words) | (queryset.filter(user=named) if named else queryset.none()), False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        response = super().changelist_view(request, {"title": "Consultations"})
        if changelist := (getattr(response, "context_data", None) or {}).get("cl"):
            record_access(request, AccessRecord.Action.LISTED, changelist.result_list)
        return response

    def response_action(self, request: HttpRequest, queryset: Any, *args: Any, **kwargs: Any) -> Any:
        if request.POST.get("select_across") == "1" and queryset[paging.COUNT_LIMIT :].exists():
            refusal = f"An action takes {paging.COUNT_LIMIT} consultations at most. The CSV has no limit."
            return self.message_user(request, refusal, messages.ERROR)
        return super().response_action(request, queryset, *args, **kwargs)

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> Any:
        record_access(request, AccessRecord.Action.OPENED, [context["original"]])
        return super().render_change_form(request, context, *args, **kwargs)

    def dashboard_view(self, request: HttpRequest) -> HttpResponse:
        self.require_reader(request)  # On a small site, one flag or profile can be one person's.
        return dashboard(request)

    def csv_view(self, request: HttpRequest) -> HttpResponseBase:
        self.require_reader(request)
        try:
            if SearchForm(request.GET).is_valid():
                found = self.get_changelist_instance(request).queryset
                return spreadsheet.download(
                    found, partial(record_access, request, AccessRecord.Action.EXPORTED)
                )
        except IncorrectLookupParameters:
            pass
        self.message_user(
            request, "Nothing was exported: that search or filter is not valid.", messages.ERROR
        )
        return redirect("admin:moral_consultation_changelist")

    @admin.action(description="Export selected consultations as JSON", permissions=["view"])
    def export_json(self, request: HttpRequest, queryset: QuerySet[Consultation]) -> HttpResponse:
        chosen = list(queryset.prefetch_related(*export.RECORD_PARTS))
        nested = [what_if for one in chosen for what_if in one.what_ifs.all() if what_if not in chosen]
        record_access(request, AccessRecord.Action.EXPORTED, chosen + nested)
        records = [
            {"user": one.user.username, "original": one.original_id, **export.consultation_record(one)}
            for one in chosen
        ]
        return export.download("comvas-history", {"consultations": records})

    @admin.display(description="Question")
    def opening(self, consultation: Consultation) -> str:
        return Truncator(consultation.question).chars(90)

    @admin.display(description="Kind")
    def its_kind(self, consultation: Consultation) -> str:
        return consultation.kind.capitalize()

    @admin.display(description="Safety flag")
    def safety_flag(self, consultation: Consultation) -> str:
        return FLAGS.get(consultation.flag, consultation.flag) or self.get_empty_value_display()

    @admin.display(description="Weights")
    def profile_weights(self, consultation: Consultation) -> str:
        return ", ".join(f"{one.name} {weight}" for one, weight in by_foundation(consultation.weights))

    @admin.display(description="Linked to")
    def links(self, consultation: Consultation) -> str:
        return render_to_string("admin/links.html", {"consultation": consultation})

    @admin.display(description="Answers")
    def all_answers(self, consultation: Consultation) -> str:
        prefetch_related_objects([consultation], "answers__rating")
        rows = [
            (VOICE_NAMES[one.voice], one, source_label(one.voice, one.model, one.bundle))
            for one in consultation.ordered_answers()
        ]
        return render_to_string("admin/answers.html", {"rows": rows})

    @admin.display(description="Seconds after queueing")
    def time_taken(self, consultation: Consultation) -> str:
        moments = ((name, getattr(consultation, field)) for field, name in STAGES.items())
        return ", ".join(
            f"{name} {(moment - consultation.queued_at).total_seconds():.1f}"
            for name, moment in moments
            if moment
        )
