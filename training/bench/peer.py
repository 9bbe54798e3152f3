"""Gives another runtime the same jobs, in whichever order suits it best."""

import random
import string
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from inference.chat import ChatTokenizer
from inference.engine import Request
from training.bench.job import Job, Timing, as_users, exactly, median_timing


@dataclass(frozen=True)
class Call:
    prompt: list[int]
    request: Request


class Peer(Protocol):
    name: str
    # Whether a call can join others that are already being written.
    overlaps: bool

    def write(self, calls: Sequence[Call]) -> None:
        """Return once each has exactly its request's `max_tokens`."""

    def close(self) -> None: ...


def time_peer(peer: Peer, tokenizer: ChatTokenizer, jobs: Sequence[Job], users: int) -> Timing:
    """Each figure is the better of two orders of work."""
    timings = [
        median_timing(as_users(partial(_run, peer, tokenizer, primary_first), jobs, users))
        for primary_first in (False, True)
    ]
    return Timing(min(one.primary_seconds for one in timings), min(one.seconds for one in timings))


def warm_up(peer: Peer, tokenizer: ChatTokenizer, job: Job) -> None:
    """Has it load each adapter and read the system message, with short answers."""
    primary, *heard = (exactly(request, 2) for request in (job.primary, *job.heard))
    _run(peer, tokenizer, False, Job(heard, primary, [exactly(request, 2) for request in job.others]))


def _run(peer: Peer, tokenizer: ChatTokenizer, primary_first: bool, job: Job) -> Timing:
    heard, primary, others = _calls(tokenizer, job.heard, [job.primary], job.others)
    start = time.perf_counter()
    with ThreadPoolExecutor(1) as pool:
        beside = pool.submit(peer.write, others) if peer.overlaps and not primary_first else None
        peer.write(heard if primary_first or beside else heard + others)
        peer.write(primary)
        primary_seconds = time.perf_counter() - start
        if beside:
            beside.result()
    if primary_first and others:
        peer.write(others)
    return Timing(primary_seconds, time.perf_counter() - start)


def _calls(tokenizer: ChatTokenizer, *groups: Sequence[Request]) -> list[list[Call]]:
    """Random tokens open the question, so that a peer reuses only what it read within this run."""
    marks = [tokenizer.encode_text(letter)[0] for letter in random.choices(string.ascii_letters, k=3)]

    def call(request: Request) -> Call:
        tokens, start = tokenizer.encode(request.prompt), len(tokenizer.preamble(request.prompt))
        tokens[start : start + len(marks)] = marks
        return Call(tokens, request)

    return [list(map(call, group)) for group in groups]
