from moral.models.access import AccessRecord
from moral.models.api_key import ApiKey
from moral.models.consultation import Answer, Consultation
from moral.models.personal import PersonalModel, TrainerStatus
from moral.models.profile import MoralProfile
from moral.models.questionnaire import QuestionnaireProgress
from moral.models.rating import Rating
from moral.models.site import BaseModel, SiteSettings, WorkerStatus

__all__ = [
    "AccessRecord",
    "Answer",
    "ApiKey",
    "BaseModel",
    "Consultation",
    "MoralProfile",
    "PersonalModel",
    "QuestionnaireProgress",
    "Rating",
    "SiteSettings",
    "TrainerStatus",
    "WorkerStatus",
]
