from django.conf import settings
from django.db import models, transaction

from inference.profile import Profile
from moral.starters import EQUAL_NAME


class MoralProfile(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="profiles")
    name = models.CharField(max_length=60)
    weights = models.JSONField()
    is_default = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-is_default", "created_at"]
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(
                fields=["user"], condition=models.Q(is_default=True), name="one_default_profile"
            )
        ]

    def __str__(self) -> str:
        return f"Profile {self.pk}"  # Not the name: admin pages and logs show this.

    @classmethod
    def equal(cls) -> "MoralProfile":
        """Never saved: what stands in for a user who has no profile."""
        return cls(name=EQUAL_NAME, weights=Profile.equal().weights)

    @classmethod
    def keep_a_default(cls, user_id: int) -> None:
        first = cls.objects.filter(user=user_id).first()  # The default sorts first.
        if first and not first.is_default:
            first.make_default()

    @transaction.atomic
    def make_default(self) -> None:
        self.user.profiles.update(is_default=False)
        self.user.profiles.filter(pk=self.pk).update(is_default=True)
