"""Finished consultations, written straight to the database."""

from inference.profile import Profile
from moral.models import Consultation, Rating


def add(user, question="Stay?", primary="", *, state="done", estimate=None, rating=None, **fields):
    fields.setdefault("weights", Profile.equal().weights)
    consultation = user.consultations.create(question=question, **fields)
    answer = consultation.answers.create(voice="aggregate", status="done", text=primary, estimate=estimate)
    if rating:
        Rating.objects.create(answer=answer, **rating)
    Consultation.objects.filter(pk=consultation.pk).update(state=state)
    return consultation
