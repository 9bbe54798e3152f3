from django.db import models


class AccessRecord(models.Model):
    """An admin saw these consultations. Holds their ids, never their text or the search that found them."""

    class Action(models.TextChoices):
        LISTED = "listed"
        OPENED = "opened"
        EXPORTED = "exported"

    # A name and not a key, so that deleting an admin's account does not hide what it read.
    admin = models.CharField(max_length=150)
    action = models.CharField(max_length=10, choices=Action)
    consultations = models.JSONField()
    at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        ordering = ["-at"]
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"{self.admin} {self.action} {len(self.consultations)}"
