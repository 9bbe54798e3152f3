from django.db.models import Prefetch
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from inference.events import AGGREGATE
from moral import paging
from moral.forms import SearchForm
from moral.models import Answer
from moral.views import UserRequest

PAGE_SIZE = 15


@require_safe
def history(request: UserRequest) -> HttpResponse:
    form = SearchForm(request.GET)
    own = request.user.consultations.asked()
    found = own.search(form.cleaned_data["q"]) if form.is_valid() else own.none()
    primary = Prefetch("answers", Answer.objects.filter(voice=AGGREGATE), to_attr="primary")
    page = paging.page_at(found.prefetch_related(primary), request.GET.get("page", ""), PAGE_SIZE)
    context = {"form": form, "page": page}
    if form.cleaned_data.get("q"):
        context["count"] = paging.count_in_words(paging.bounded_count(found, page))
    return render(request, "moral/history.html", context)
