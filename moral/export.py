"""Data as users and admins download it: every answer, with what produced it."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import prefetch_related_objects
from django.http import JsonResponse
from django.utils import timezone

from moral.models import Answer, Consultation, PersonalModel, QuestionnaireProgress, Rating

Record = dict[str, Any]
# What to prefetch for many records.
RECORD_PARTS = ("answers__rating", "what_ifs__answers__rating")


def account_record(user: User) -> Record:
    consultations = user.consultations.asked().prefetch_related(*RECORD_PARTS)
    progress = QuestionnaireProgress.objects.filter(user=user)
    personal_models = PersonalModel.objects.filter(profile__user=user).select_related("profile")
    return {
        "account": {
            "username": user.username,
            "email": user.email,
            "joined_at": user.date_joined,
            "last_signed_in_at": user.last_login,
        },
        "profiles": list(user.profiles.values("name", "weights", "is_default", "created_at")),
        "questionnaire": progress.values("answers").first(),
        "api_keys": list(user.api_keys.values("name", "created_at", "last_used_at")),
        "personal_models": [_personal_model_record(one) for one in personal_models],
        "consultations": [consultation_record(one) for one in consultations],
    }


def _personal_model_record(personal: PersonalModel) -> Record:
    fields = ("weights", "model", "state", "failure", "steps", "steps_done")
    return {"profile_name": personal.profile.name} | {name: getattr(personal, name) for name in fields}


def conversation_record(consultation: Consultation) -> Record:
    """With the `thread` that led to it, and all the `follow_ups` that came of it, oldest first."""
    earlier, later, newest = consultation.thread(), [], [consultation]
    while newest := list(Consultation.objects.filter(follows__in=newest)):
        later += newest
    later.sort(key=lambda one: one.created_at)
    prefetch_related_objects([*earlier, consultation, *later], *RECORD_PARTS)
    return consultation_record(consultation) | {
        "thread": [consultation_record(one) for one in earlier],
        "follow_ups": [consultation_record(one) for one in later],
    }


def consultation_record(consultation: Consultation) -> Record:
    what_ifs = sorted(consultation.what_ifs.all(), key=lambda one: one.created_at)
    return _own_record(consultation) | {
        "follows": consultation.follows_id,
        "context": [{"question": question, "answer": answer} for question, answer in consultation.context],
        "what_ifs": [_own_record(one) for one in what_ifs],
    }


def _own_record(consultation: Consultation) -> Record:
    return {
        "id": consultation.pk,
        "asked_at": consultation.created_at,
        "finished_at": consultation.finished_at,
        "question": consultation.question,
        "profile_name": consultation.profile_name,
        "profile": consultation.weights,
        "seed": consultation.seed,
        "state": consultation.state,
        "failure": consultation.failure,
        "safety": {"kind": consultation.flag, "message": consultation.guidance}
        if consultation.flag
        else None,
        "answers": {answer.voice: _answer_record(answer) for answer in consultation.ordered_answers()},
    }


def _answer_record(answer: Answer) -> Record:
    rating = getattr(answer, "rating", None)
    return {
        "text": answer.text,
        "status": answer.status,
        "note": answer.note,
        "trained": bool(answer.bundle),
        "model": answer.model,
        "bundle": answer.bundle,
        "estimate": answer.estimate,
        "rating": rating and {name: getattr(rating, name) for name in (*Rating.ASPECTS, "rated_at")},
    }


def attachment(name: str, extension: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}-{timezone.now():%Y-%m-%d}.{extension}"'}


def download(name: str, data: Record) -> JsonResponse:
    layout = {"ensure_ascii": False, "indent": 2}
    return JsonResponse(data, json_dumps_params=layout, headers=attachment(name, "json"))
