from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from moral.models import SiteSettings


def site(request: HttpRequest) -> dict[str, Any]:
    return {
        "site_settings": SimpleLazyObject(SiteSettings.load),
        "sends_mail": settings.SENDS_MAIL,
    }
