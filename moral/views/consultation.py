from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from moral import consultations, export
from moral.admission import Refusal
from moral.markdown import conversation_markdown
from moral.views import UserRequest
from moral.views.result_page import render_result, snapshot_or_404, what_if_address


@require_safe
def result(request: UserRequest, pk: UUID) -> HttpResponse:
    consultation = get_object_or_404(request.user.consultations, pk=pk)
    if consultation.original:
        return redirect(what_if_address(consultation.original, consultation))
    return render_result(request, consultation)


@require_safe
def snapshot(request: UserRequest, pk: UUID) -> HttpResponse:
    """What the page falls back on while it has no socket."""
    return JsonResponse(snapshot_or_404(pk, request.user.pk))


@require_POST
def stop(request: UserRequest, pk: UUID) -> HttpResponse:
    consultation = get_object_or_404(request.user.consultations, pk=pk)
    consultations.stop(consultation)
    return redirect(consultation)


@require_POST
def retry(request: UserRequest, pk: UUID) -> HttpResponse:
    consultation = get_object_or_404(request.user.consultations, pk=pk)
    if consultations.is_built_on(consultation):
        messages.error(request, "Later answers were written from these, so they stay. Choose Ask again.")
    try:
        consultations.retry(consultation)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect(consultation)


@require_safe
def as_json(request: UserRequest, pk: UUID) -> HttpResponse:
    consultation = get_object_or_404(request.user.consultations.asked(), pk=pk)
    return export.download("comvas-consultation", export.conversation_record(consultation))


@require_safe
def as_markdown(request: UserRequest, pk: UUID) -> HttpResponse:
    consultation = get_object_or_404(request.user.consultations.asked(), pk=pk)
    return HttpResponse(
        conversation_markdown(export.conversation_record(consultation)),
        content_type="text/markdown; charset=utf-8",
        headers=export.attachment("comvas-consultation", "md"),
    )


def delete(request: UserRequest, pk: UUID) -> HttpResponse:
    consultation = get_object_or_404(request.user.consultations, pk=pk)
    if request.method != "POST":
        return render(request, "moral/delete_consultation.html", {"consultation": consultation})
    original = consultation.original
    consultation.delete()
    messages.success(request, f"The {'what-if' if original else 'consultation'} has been deleted.")
    return redirect(original or "history")
