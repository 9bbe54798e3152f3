"""Consequences that must follow however a deletion or a sign-out comes about."""

from typing import Any

from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_out
from django.db import transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.http import HttpRequest

from moral import broadcast, erasure
from moral.models import Consultation, MoralProfile, PersonalModel


@receiver(post_delete, sender=Consultation)
@receiver(post_delete, sender=MoralProfile)
@receiver(post_delete, sender=User)
def scrub_database_files(**_: Any) -> None:
    erasure.scrub_on_commit()


@receiver(post_delete, sender=Consultation)
def close_consultation_sockets(instance: Consultation, **_: Any) -> None:
    broadcast.changed(instance.pk)


@receiver(post_delete, sender=User)
def forget_account(instance: User, **_: Any) -> None:
    erasure.forget_account(instance)


@receiver(post_delete, sender=PersonalModel)
def erase_personal_files(instance: PersonalModel, **_: Any) -> None:
    transaction.on_commit(instance.erase_files, robust=True)


@receiver(user_logged_out)
def close_session_sockets(request: HttpRequest, **_: Any) -> None:
    if key := request.session.session_key:
        broadcast.signed_out(key)
