from django.core.paginator import Paginator
from django.db.models import Prefetch
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from inference.events import AGGREGATE
from moral.forms import SearchForm
from moral.models import Answer
from moral.views import UserRequest

PAGE_SIZE = 15


@require_safe
def history(request: UserRequest) -> HttpResponse:
    form = SearchForm(request.GET)
    own = request.user.consultations
    found = own.search(form.cleaned_data["q"]) if form.is_valid() else own.none()
    primary = Prefetch("answers", Answer.objects.filter(voice=AGGREGATE), to_attr="primary")
    page = Paginator(found.prefetch_related(primary), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "moral/history.html", {"form": form, "page": page})
