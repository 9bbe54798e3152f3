from collections.abc import Mapping

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models, transaction


class QuestionnaireProgress(models.Model):
    """Answers by item, kept until their result is saved as a profile."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="questionnaire")
    answers = models.JSONField(default=dict)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Questionnaire {self.pk}"

    @classmethod
    def answers_of(cls, user: User) -> dict[str, int]:
        return cls.objects.filter(user=user).values_list("answers", flat=True).first() or {}

    @classmethod
    @transaction.atomic
    def record(cls, user: User, answers: Mapping[str, int]) -> None:
        progress, _ = cls.objects.select_for_update().get_or_create(user=user)
        progress.answers |= answers
        progress.save()
