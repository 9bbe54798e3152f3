from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from inference.profile import Profile
from inference.question import MAX_QUESTION_CHARS
from moral import consultations
from moral.admission import Refusal
from moral.forms import AskForm
from moral.models import PersonalModel, WorkerStatus
from moral.result_forms import FollowUpForm
from moral.starters import EXAMPLES
from moral.views import UserRequest
from moral.views.result_page import render_result


def ask(request: UserRequest, pk: UUID | None = None) -> HttpResponse:
    """The question form: empty, or filled from the earlier consultation `pk`."""
    earlier = get_object_or_404(request.user.consultations, pk=pk) if pk else None
    if earlier and earlier.follows:  # Its words mean little outside their thread.
        again = FollowUpForm(initial={"question": earlier.question})
        return render_result(request, earlier.follows, again)
    data = request.POST if request.method == "POST" else None
    form = AskForm(request.user, data, initial={"question": earlier.question if earlier else ""})
    status = 200
    if form.is_valid():
        question, profile, base_model = (form.cleaned_data[name] for name in form.fields)
        try:
            return redirect(
                consultations.submit(
                    request.user,
                    question,
                    profile.name,
                    Profile(profile.weights),
                    base_model,
                    personal=PersonalModel.ready_for(profile),
                )
            )
        except Refusal as refusal:
            form.add_error(None, str(refusal))
            status = refusal.status
    chosen = form["profile"].value()
    context = {
        "form": form,
        "chosen_profile": chosen if chosen in form.profiles else form.initial["profile"],
        "limit": MAX_QUESTION_CHARS,
        "examples": EXAMPLES,
        "outage": WorkerStatus.outage(),
        "has_profile": len(form.profiles) > 1,
        "in_progress": request.user.consultations.open(),
    }
    return render(request, "moral/ask.html", context, status=status)
