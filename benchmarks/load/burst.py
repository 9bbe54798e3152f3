"""One user, allowed any number of questions, takes every seat and most of the queue before others ask."""

import time
from typing import Any

from django.contrib.auth.models import User

from benchmarks.load.site import REPLY, ask
from moral.admission import Refusal
from moral.models import Consultation, SiteSettings
from tests.waiting import wait_for

WAITING, OTHERS = 45, 5


def run(stack: Any, seats: int) -> None:
    print("\nA flood:", flush=True)
    limits = {"open_consultations": 10_000, "questions_per_hour": 10_000, "queue_limit": WAITING + OTHERS}
    SiteSettings.objects.update(**limits)
    flooder, *others = (User.objects.create(username=f"burst{number}") for number in range(OTHERS + 1))
    stack.steer(reply=REPLY.split(",")[0], pace=0.02, fault="pause", after=0)
    for _ in range(seats):
        ask(flooder)
        wait_for(lambda: not Consultation.objects.queued().exists())
    flood = [ask(flooder).pk for _ in range(WAITING)]
    latecomers = [ask(user).pk for user in others]
    began = time.perf_counter()
    try:
        ask(others[0])
        print("A full queue did not refuse.")
    except Refusal as refusal:
        print(f"A full queue refused in {(time.perf_counter() - began) * 1000:.0f} ms: “{refusal}”")
    stack.steer(fault=None)
    wait_for(lambda: not Consultation.objects.open().exists(), seconds=600)
    served = Consultation.objects.filter(pk__in=flood + latecomers, state="done").order_by("started_at")
    places = [place for place, one in enumerate(served, 1) if one.pk in latecomers]
    print(
        f"{OTHERS} users who asked behind one user's {WAITING} were taken in places {places} of {len(served)}"
    )
