"""Puts the result page together, for every view that ends on it."""

from typing import Any
from uuid import UUID

from django.db.models import Prefetch, prefetch_related_objects
from django.forms import Form
from django.http import Http404, HttpResponse
from django.shortcuts import render

from inference.events import AGGREGATE, BASE, PERSONAL, VALUE_PROMPTED
from inference.foundations import FOUNDATION_KEYS
from moral import consultations
from moral.models import Answer, Consultation, Rating
from moral.result_forms import FollowUpForm, RatingForm, WhatIfForm
from moral.snapshot import Snapshot, take_snapshot
from moral.views import UserRequest
from moral.voices import DESCRIPTIONS, OWN_VOICES, TITLES, WHAT_IF_DESCRIPTION, in_words

Card = dict[str, Any]


def snapshot_or_404(pk: UUID, user_id: int) -> Snapshot:
    if found := take_snapshot(pk, user_id):
        return found
    raise Http404


def what_if_address(original: Consultation, what_if: Consultation) -> str:
    return f"{original.get_absolute_url()}?what-if={what_if.pk}#what-if"


def render_result(
    request: UserRequest, consultation: Consultation, form: Form | None = None, status: int = 200
) -> HttpResponse:
    """`form` is one of the page's own, filled in already."""
    now = snapshot_or_404(consultation.pk, consultation.user_id)
    cards = _cards(consultation, now)
    what_ifs = list(consultation.what_ifs.order_by("created_at"))
    chosen = (one for one in what_ifs if str(one.pk) == request.GET.get("what-if"))
    shown = next(chosen, what_ifs[-1]) if what_ifs else None
    thread = consultation.thread()
    prefetch_related_objects(thread, Prefetch("answers", Answer.objects.filter(voice=AGGREGATE), "advice"))
    context = {
        "consultation": consultation,
        "now": now,
        "primary": cards[AGGREGATE],
        "perspectives": [cards[key] for key in FOUNDATION_KEYS],
        "personal": cards.get(PERSONAL),
        "baselines": [cards[BASE], cards[VALUE_PROMPTED]],
        "what_ifs": [(one, what_if_address(consultation, one)) for one in what_ifs],
        "what_if": shown and _what_if(shown, what_ifs.index(shown) + 1),
        "what_if_form": form
        if isinstance(form, WhatIfForm)
        else WhatIfForm(initial=(shown or consultation).weights),
        "sent_earlier": (thread[0] if thread else consultation).context,
        "thread": thread,
        "follow_ups": consultation.follow_ups.order_by("created_at"),
        "follow_up_form": form if isinstance(form, FollowUpForm) else FollowUpForm(),
        "thread_is_full": consultations.thread_is_full(consultation),
        "max_thread": consultations.MAX_THREAD,
    }
    return render(request, "moral/result.html", context, status=status)


def _what_if(what_if: Consultation, number: int) -> dict[str, Any]:
    now = snapshot_or_404(what_if.pk, what_if.user_id)
    naming = {"id": "what-if", "title": f"What-if {number}", "description": WHAT_IF_DESCRIPTION}
    return {"consultation": what_if, "now": now, "card": _cards(what_if, now, **naming)[AGGREGATE]}


def _cards(consultation: Consultation, now: Snapshot, **naming: str) -> dict[str, Card]:
    ratings = Rating.objects.filter(answer__consultation=consultation)
    scores = {row["answer__voice"]: row for row in ratings.values("answer__voice", *Rating.ASPECTS)}
    cards = {}
    for voice, answer in now["answers"].items():
        card = answer | {
            "voice": voice,
            "id": voice,
            "title": TITLES[voice],
            "description": DESCRIPTIONS[voice],
        }
        card |= naming | {"weight": consultation.weights.get(voice)}
        if voice in OWN_VOICES:
            card["rating"] = RatingForm(initial=scores.get(voice), auto_id=f"{card['id']}-%s")
            card["profile"] = in_words(consultation.weights)
        cards[voice] = card
    return cards
