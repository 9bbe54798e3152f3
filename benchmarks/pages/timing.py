"""Requests each page from a real web process, one request at a time."""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from urllib.parse import urlencode

import psutil
from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from benchmarks.pages.fill import MODELS
from moral import paging
from moral.models import Consultation
from tests.services import free_port, listens
from tests.waiting import wait_for

LIST = "/admin/moral/consultation/"
SEARCHES = {
    "a word in all": "should",
    "a word in 2%": "sundial",
    "a word in 0.01%": "marzipan",
    "a word in none": "liquorice",
    "three common words": "friend money tell",
    "not ASCII": "ÉLOÏSE",
    "two letters, in none": "qz",
}


def pages() -> Iterator[tuple[str, str, str]]:
    """Each page's name, reader and address."""
    old = Consultation.objects.order_by("created_at")[1000]
    far_back = paging.cursor("older", old)
    yield "History", "heavy", "/history/"
    yield "History, far back", "heavy", f"/history/?page={far_back}"
    for name, words in SEARCHES.items():
        yield f"History search, {name}", "heavy", f"/history/?{urlencode({'q': words})}"
    yield "History search, light user", "user7", "/history/?q=friend"
    yield "Admin list", "admin", LIST
    yield "Admin list, far back", "admin", f"{LIST}?p={far_back}"
    for name, words in (SEARCHES | {"a username": "heavy"}).items():
        yield f"Admin search, {name}", "admin", f"{LIST}?{urlencode({'q': words})}"
    for query in (
        "state__exact=failed",
        "flag=abuse",
        "kind=what-if",
        "kind=question",
        f"base_model={MODELS[1]}",
    ):
        yield f"Admin filter, {query}", "admin", f"{LIST}?{query}"
    yield "Admin consultation", "admin", f"{LIST}{old.pk}/change/"
    yield "Admin access records", "admin", "/admin/moral/accessrecord/"
    yield "Admin access search", "admin", f"/admin/moral/accessrecord/?q={old.pk}"
    yield "Admin users", "admin", "/admin/auth/user/"
    for days in (30, 90):
        yield f"Dashboard, {days} days", "admin", f"{LIST}dashboard/?days={days}"


def report(requests: int, only: str, database_pid: int | None) -> None:
    print(f"{'Milliseconds':42}{'median':>8}{'p95':>8}{'CPU':>8}{'queries':>9}")
    with _web_process() as (port, web_pid):
        pids = [web_pid, *filter(None, [database_pid])]
        for name, username, address in pages():
            if only.lower() not in name.lower():
                continue
            client = Client(headers={"host": "localhost"})
            client.force_login(User.objects.get(username=username))
            with CaptureQueriesContext(connection) as queries:
                client.get(address)
            cookie = f"{settings.SESSION_COOKIE_NAME}={client.session.session_key}"
            _fetch(port, address, cookie)  # Compiles the templates.
            before = _cpu_seconds(pids)
            times = sorted(_fetch(port, address, cookie) for _ in range(requests))
            cpu = (_cpu_seconds(pids) - before) / requests
            seconds = (statistics.median(times), times[(95 * requests - 1) // 100], cpu)
            print(f"{name:42}{''.join(f'{1000 * one:8.0f}' for one in seconds)}{len(queries):9}", flush=True)


@contextmanager
def _web_process() -> Iterator[tuple[int, int]]:
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", "comvas_site.asgi:application", "--port", str(port)]
    with subprocess.Popen([*command, "--lifespan=off", "--log-level=warning"]) as web:
        try:
            wait_for(lambda: listens(port))
            yield port, web.pid
        finally:
            web.terminate()


def _fetch(port: int, address: str, cookie: str) -> float:
    start, web = time.perf_counter(), HTTPConnection("127.0.0.1", port)
    web.request("GET", address, headers={"Cookie": cookie})
    with web.getresponse() as reply:
        reply.read()
    web.close()
    if reply.status != 200:
        raise SystemExit(f"{address} answered {reply.status}.")
    return time.perf_counter() - start


def _cpu_seconds(pids: list[int]) -> float:
    """Of these processes and their children, living or ended."""
    total = 0.0
    for parent in map(psutil.Process, pids):
        for process in (parent, *parent.children()):
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
    return total
