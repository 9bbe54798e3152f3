import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

_MARK = "comvas-"


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()  # 256 random bits need no salt or slow hash.


class ApiKey(models.Model):
    """Only the key's digest is stored, with enough of its start for its owner to recognise it."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_keys")
    name = models.CharField(max_length=60)
    prefix = models.CharField(max_length=16)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["created_at"]
        default_permissions = ()

    def __str__(self) -> str:
        return f"API key {self.pk}"

    def issue(self) -> str:
        """Save this key with a new secret, and return the only copy."""
        secret = _MARK + secrets.token_hex(32)
        self.prefix, self.digest = secret[: len(_MARK) + 4], _digest(secret)
        self.save()
        return secret

    @classmethod
    def usable(cls) -> models.QuerySet["ApiKey"]:
        return cls.objects.filter(user__is_active=True)

    @classmethod
    def use(cls, secret: str) -> "ApiKey | None":
        key, now = cls.usable().filter(digest=_digest(secret)).select_related("user").first(), timezone.now()
        if key and (not key.last_used_at or now - key.last_used_at > timedelta(minutes=1)):
            cls.objects.filter(pk=key.pk).update(last_used_at=now)
        return key
