"""Helpers for the web application's tests."""

import subprocess
import sys
import threading

from django.conf import settings

from inference.profile import Profile
from moral import consultations
from moral.models import Answer, Consultation, SiteSettings
from moral.worker.attempt import Attempt
from moral.worker.lease import Lease
from tests.waiting import wait_for

PASSWORD = "quiet harbour lantern"
QUESTION = "Should I tell my neighbour that I broke her marzipan sundial?"


def ask(user, question=QUESTION):
    return consultations.submit(user, question, "Gentle", Profile.parse("care=5,fairness=3"))


def answer_next(council):
    """Do a worker's job on this thread, and return the consultation as it then is."""
    lease = Lease.claim_next()
    Attempt(lease, council, threading.Event()).run()
    return Consultation.objects.get(pk=lease.consultation.pk)


def answers(consultation, field="text"):
    return dict(Answer.objects.filter(consultation=consultation.pk).values_list("voice", field))


def configure(**fields):
    SiteSettings.objects.update_or_create(pk=1, defaults=fields)


def wait_for_state(consultation, state):
    return wait_for(Consultation.objects.filter(pk=consultation.pk, state=state).first)


def wait_for_words(consultation):
    wait_for(lambda: answers(consultation)["base"])


def files_holding(text, folder=None):
    """The names of the files in the data folder that hold `text`.

    Another process reads them: closing a database's file here would release this process's locks on it.
    """
    found = subprocess.run(
        [sys.executable, "-c", _SEARCH, str(folder or settings.HOME), text], capture_output=True, check=True
    )
    return found.stdout.decode().split()


_SEARCH = """
import pathlib, sys
for file in pathlib.Path(sys.argv[1]).iterdir():
    if file.is_file() and sys.argv[2].encode() in file.read_bytes():
        print(file.name)
"""
