from moral.models.access import AccessRecord
from moral.models.consultation import Answer, Consultation
from moral.models.profile import MoralProfile
from moral.models.site import BaseModel, SiteSettings, WorkerStatus

__all__ = [
    "AccessRecord",
    "Answer",
    "BaseModel",
    "Consultation",
    "MoralProfile",
    "SiteSettings",
    "WorkerStatus",
]
