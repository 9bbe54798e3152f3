"""What a user's chat client sees as models."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User

from inference.events import AGGREGATE, PERSONAL
from inference.foundations import FOUNDATIONS
from moral.api.errors import ApiError
from moral.models import MoralProfile, PersonalModel

DEFAULT_MODEL = "comvas"


@dataclass(frozen=True)
class ChatModel:
    """One voice of a consultation under one profile."""

    id: str
    label: str
    voice: str
    profile: MoralProfile
    created_at: datetime

    def body(self) -> dict[str, Any]:
        created = int(self.created_at.timestamp())
        return {
            "id": self.id,
            "object": "model",
            "created": created,
            "owned_by": "comvas",
            "name": self.label,
        }


def chat_models(user: User) -> list[ChatModel]:
    profiles = list(user.profiles.all())
    default = profiles[0] if profiles else MoralProfile.equal()
    models = [ChatModel(DEFAULT_MODEL, "ComVas", AGGREGATE, default, user.date_joined)]
    for profile in profiles:
        name, made = profile.name, profile.created_at
        models.append(ChatModel(f"profile:{name}", f"ComVas: {name}", AGGREGATE, profile, made))
        if PersonalModel.ready_for(profile):
            models.append(ChatModel(f"personal:{name}", f"Personal model: {name}", PERSONAL, profile, made))
    return models + [
        ChatModel(f"agent:{one.key}", f"{one.name} agent", one.key, default, user.date_joined)
        for one in FOUNDATIONS
    ]


def find_model(user: User, model_id: str) -> ChatModel:
    for model in chat_models(user):
        if model.id.casefold() == model_id.casefold():
            return model
    message = f"You have no such model. Use “{DEFAULT_MODEL}”, or another that /v1/models lists."
    raise ApiError(404, "model_not_found", message, "model")
