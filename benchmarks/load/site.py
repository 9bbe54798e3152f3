"""Users, their questions, and what the site's processes spend on them."""

from collections import Counter
from contextlib import suppress
from typing import Any

import psutil
from django.contrib.auth.models import User

from inference.profile import Profile
from moral import consultations
from moral.models import Consultation

# Model-written, and as long as an agent's answer usually is.
REPLY = (
    "What matters most here is that your neighbour can go on trusting you, and that she does not pay "
    "for a loss that was never hers. Go round this evening, tell her plainly what happened to the sundial, "
    "and offer to have it mended or replaced this week."
)


def ask(user: User) -> Consultation:
    return consultations.submit(user, "Should I own up to breaking her sundial?", "Equal", Profile.equal())


def cpu_seconds(stack: Any) -> Counter[str]:
    """For each kind of process, so far."""
    postmaster = int((stack.postgres.folder / "data/postmaster.pid").read_text().split()[0])
    roots = [(process.kind, process.pid) for process in stack.processes]
    spent: Counter[str] = Counter(benchmark=sum(psutil.Process().cpu_times()[:2]))
    for kind, pid in (*roots, ("PostgreSQL", postmaster), ("Redis", stack.redis.process.pid)):
        for process in (root := psutil.Process(pid), *root.children()):
            with suppress(psutil.NoSuchProcess):
                spent[kind] += sum(process.cpu_times()[:4])
    return spent
