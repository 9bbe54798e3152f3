import threading
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from uuid import UUID

from celery import shared_task

from moral.worker.attempt import Attempt
from moral.worker.lease import Lease

if TYPE_CHECKING:
    from inference.council import Council


@dataclass
class Desk:
    """What the tasks of one worker process share."""

    council: "Council"
    shutdown: threading.Event = field(default_factory=threading.Event)
    busy: set[Lease] = field(default_factory=set)
    triaged: set[UUID] = field(default_factory=set)


desk: Desk | None = None


@shared_task
def consult_next() -> None:
    """Answer whichever question has waited longest.

    The database is the queue, and a message only says that there is work. So the broker learns nothing,
    and a message that is lost or delivered twice does no harm.
    """
    here = desk
    if here and not here.shutdown.is_set() and (lease := Lease.claim_next()):
        here.busy.add(lease)
        try:
            Attempt(lease, here.council, here.shutdown).run()
        finally:
            here.busy.discard(lease)
