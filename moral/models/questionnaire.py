from django.conf import settings
from django.db import models


class QuestionnaireProgress(models.Model):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="questionnaire")
    answers = models.JSONField(default=dict)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Questionnaire {self.pk}"
