"""The list of consultations and its filters, none of which reads the whole table."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.admin.views.main import PAGE_VAR, ChangeList
from django.db.models import Q
from django.http import HttpRequest

from moral import paging
from moral.admin.names import FLAGS
from moral.models import BaseModel

WHAT_IF = Q(original__isnull=False)
CONTINUES = Q(follows__isnull=False) | ~Q(context=[])


class ConsultationList(ChangeList):
    def get_filters(self, request: HttpRequest) -> Any:
        if any("\0" in value for values in self.get_filters_params().values() for value in values):
            raise IncorrectLookupParameters  # PostgreSQL would raise an error of its own.
        return super().get_filters(request)

    def get_results(self, request: HttpRequest) -> None:
        self.page = paging.page_at(self.queryset, request.GET.get(PAGE_VAR, ""), self.list_per_page)
        self.result_list = self.page.rows
        count = paging.bounded_count(self.queryset, self.page)
        self.count_in_words = paging.count_in_words(count)
        # "Select all" names this number, so it is offered only where the number is exact.
        self.result_count = count if count <= paging.COUNT_LIMIT else len(self.result_list)
        self.full_result_count = None
        self.show_admin_actions = bool(count)


class KindFilter(admin.SimpleListFilter):
    title = parameter_name = "kind"
    # Negations, as SQLite takes "is null" for a rare value and would sort nearly the whole table.
    KINDS = {
        "question": ~(WHAT_IF | CONTINUES),
        "follow-up": ~WHAT_IF & CONTINUES,
        "what-if": WHAT_IF,
    }

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(kind, kind.capitalize()) for kind in self.KINDS]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        if (kind := self.value()) is None:
            return queryset
        if kind not in self.KINDS:
            raise IncorrectLookupParameters
        return queryset.filter(self.KINDS[kind])


class ColumnFilter(admin.SimpleListFilter):
    """Offers values that are known beforehand. Django's own filter would scan the table for them."""

    parameter_name: str

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset if self.value() is None else queryset.filter(**{self.parameter_name: self.value()})


class FlagFilter(ColumnFilter):
    title, parameter_name = "safety flag", "flag"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("", "None"), *FLAGS.items()]


class BaseModelFilter(ColumnFilter):
    title, parameter_name = "base model", "base_model"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("", "None chosen"), *((model.name, str(model)) for model in BaseModel.objects.all())]
