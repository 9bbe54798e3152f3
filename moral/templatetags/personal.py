from typing import Any

from django import template

from moral.models import MoralProfile, TrainerStatus
from moral.personal.orders import MAX_OPEN
from moral.personal.status import status_of

register = template.Library()


@register.simple_tag
def personal_standing(profile: MoralProfile) -> dict[str, Any]:
    return {"status": status_of(profile), "has_trainer": TrainerStatus.any_alive(), "limit": MAX_OPEN}
