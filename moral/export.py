"""Data as users and admins download it: every answer, with what produced it."""

from typing import Any

from django.contrib.auth.models import User
from django.http import JsonResponse
from django.utils import timezone

from moral.models import Consultation


def account_record(user: User) -> dict[str, Any]:
    return {
        "account": {
            "username": user.username,
            "email": user.email,
            "joined_at": user.date_joined,
            "last_signed_in_at": user.last_login,
        },
        "profiles": list(user.profiles.values("name", "weights", "is_default", "created_at")),
        "consultations": [consultation_record(one) for one in user.consultations.prefetch_related("answers")],
    }


def consultation_record(consultation: Consultation) -> dict[str, Any]:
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
        "answers": {
            answer.voice: {
                "text": answer.text,
                "status": answer.status,
                "note": answer.note,
                "trained": bool(answer.bundle),
                "model": answer.model,
                "bundle": answer.bundle,
            }
            for answer in consultation.ordered_answers()
        },
    }


def download(name: str, data: dict[str, Any]) -> JsonResponse:
    return JsonResponse(
        data,
        json_dumps_params={"ensure_ascii": False, "indent": 2},
        headers={"Content-Disposition": f'attachment; filename="{name}-{timezone.now():%Y-%m-%d}.json"'},
    )
