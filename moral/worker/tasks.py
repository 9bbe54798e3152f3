from celery import shared_task

from moral.worker.desk import Desk

desk: Desk | None = None


@shared_task
def consult_next() -> None:
    """Answer the questions that wait.

    The database is the queue, and a message only says that there is work. So the broker learns nothing,
    and a message that is lost or delivered twice does no harm.
    """
    if here := desk:
        here.work()
