"""Times words from the engine's socket to a page's."""

import asyncio
import json
import re
import time
from argparse import Namespace
from typing import Any

import numpy as np
import psutil
import uvloop
from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client
from websockets.asyncio.client import connect

from benchmarks.load.site import REPLY, ask, cpu_seconds
from inference.events import VOICES
from moral.models import Answer, Consultation
from tests.production.page import Shown
from tests.waiting import wait_for

# The engine writes the time into every seventh word.
STAMPED = " ".join(word if at % 7 else "{now}" + word for at, word in enumerate(REPLY.split()))
# The wait before each stream's first word. A long one outlasts the opening of the sockets, and keeps the
# consultations as far apart as they were asked. With none, all are released at the same instant.
ROUNDS = {"Each consultation in its own time": 10.0, "All in step, as on one GPU": 0.0}
_STAMP = re.compile(r"\d{19}")
_CONNECTIONS = "SELECT count(*) - 1 FROM pg_stat_activity WHERE backend_type = 'client backend'"


class Tab:
    """Only notes what arrives, and when. Reading it must wait, or the benchmark would time itself."""

    def __init__(self, consultation: Consultation, cookie: str, address: str) -> None:
        self.consultation, self._cookie, self._address = consultation, cookie, address
        self.heard: list[tuple[int, str | bytes]] = []

    async def open(self) -> None:
        url = f"{self._address.replace('http', 'ws')}{self.consultation.get_absolute_url()}socket/"
        headers = {"Cookie": self._cookie, "Origin": self._address}
        self.socket = await connect(url, additional_headers=headers, proxy=None, open_timeout=120)

    async def listen(self) -> None:
        self.heard.clear()
        async for message in self.socket:
            self.heard.append((time.time_ns(), message))

    @property
    def has_ended(self) -> bool:
        return bool(self.heard) and '"open": false' in str(self.heard[-1][1])

    def replay(self) -> tuple[bool, list[float]]:
        """Whether the page only ever showed the stored text, and each stamped word's delay in ms."""
        stored = dict(Answer.objects.filter(consultation=self.consultation).values_list("voice", "text"))
        shown, delays, whole = Shown(), {}, True
        for at, message in self.heard:
            shown.take(json.loads(message))
            for voice, text in shown.texts.items():
                whole &= stored[voice].startswith(text)
                for stamp in _STAMP.findall(text):
                    delays.setdefault(stamp, (at - int(stamp)) / 1e6)
        plain = {voice: _STAMP.sub("", text) for voice, text in shown.texts.items()}
        return whole and not shown.gaps and plain == dict.fromkeys(VOICES, REPLY), list(delays.values())


def run(stack: Any, addresses: list[str], options: Namespace) -> bool:
    visitors, idle = [], []
    for number in range(options.consultations):
        user, client = User.objects.create(username=f"user{number}"), Client()
        client.force_login(user)
        cookie = client.cookies[settings.SESSION_COOKIE_NAME].OutputString([])
        visitors.append((user, cookie, addresses[number % len(addresses)]))
    for number in range(options.sockets - options.consultations * options.watchers):
        user, cookie, address = visitors[number % len(visitors)]
        idle.append(Tab(_finished(user), cookie, address))
    whole = True
    for name, first_wait in ROUNDS.items():
        print(f"\n{name}:", flush=True)
        stack.steer(reply=STAMPED, pace=first_wait, fault="pause", after=0)
        asked = [(ask(user), cookie, address) for user, cookie, address in visitors]
        live = [Tab(*tab) for tab in asked for _ in range(options.watchers)]
        wait_for(lambda: stack.steer()["open"] == len(visitors) * (len(VOICES) - 1), seconds=600)
        uvloop.run(_stream(stack, live, idle, options.pace))
        whole &= _report(live)
    return whole


def _report(live: list[Tab]) -> bool:
    replays = [tab.replay() for tab in live]
    delays = [delay for _, some in replays for delay in some]
    whole = sum(is_whole for is_whole, _ in replays)
    median, p95, p99 = np.percentile(delays, [50, 95, 99])
    print(f"Pages with every word, once and in order: {whole} of {len(live)}")
    print(
        f"Engine to socket, {len(delays):,} words: median {median:.0f} ms, p95 {p95:.0f} ms, p99 {p99:.0f} ms"
    )
    return whole == len(live)


def _finished(user: User) -> Consultation:
    done = Consultation.objects.create(user=user, question="Should I?", weights={}, state="done")
    answers = (Answer(consultation=done, voice=voice, status="done", text=REPLY) for voice in VOICES)
    Answer.objects.bulk_create(answers)
    return done


async def _stream(stack: Any, live: list[Tab], idle: list[Tab], pace: float) -> None:
    tabs, listening = live + idle, []
    for start in range(0, len(tabs), 20):
        await asyncio.gather(*(tab.open() for tab in tabs[start : start + 20]))
        listening += [asyncio.create_task(tab.listen()) for tab in tabs[start : start + 20]]
    before, began = cpu_seconds(stack), time.monotonic()
    stack.steer(fault=None, pace=pace)
    async with asyncio.timeout(600):
        while not all(tab.has_ended for tab in live):
            assert not any(task.done() for task in listening), "A socket was closed."
            await asyncio.sleep(0.25)
    seconds, spent = time.monotonic() - began, cpu_seconds(stack) - before
    words = len({tab.consultation for tab in live}) * len(VOICES) * len(REPLY.split())
    messages = sum(len(tab.heard) for tab in tabs)
    print(f"{len(tabs)} sockets got {messages:,} messages, for {words:,} words in {seconds:.1f} s")
    print("CPU seconds:", ", ".join(f"{kind} {cpu:.1f}" for kind, cpu in spent.most_common()))
    memory = {one.kind: psutil.Process(one.pid).memory_info().rss / 1e6 for one in stack.processes}
    print(f"Memory: web {memory['web']:.0f} MB, worker {memory['worker']:.0f} MB")
    print("PostgreSQL connections, the benchmark's own included:", stack.postgres.query(_CONNECTIONS)[0][0])
    await asyncio.gather(*(tab.socket.close() for tab in tabs))
