from django.db import models

from moral.models.consultation import Answer

SCALE = [(score, str(score)) for score in range(1, 6)]


class Rating(models.Model):
    """What the person who asked thought of an answer."""

    ASPECTS = ("value_fit", "engagement", "consistency")

    answer = models.OneToOneField(Answer, models.CASCADE, related_name="rating")
    value_fit = models.PositiveSmallIntegerField(choices=SCALE, null=True, blank=True)
    engagement = models.PositiveSmallIntegerField(choices=SCALE, null=True, blank=True)
    consistency = models.PositiveSmallIntegerField(choices=SCALE, null=True, blank=True)
    rated_at = models.DateTimeField(auto_now=True, db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Rating {self.pk}"
