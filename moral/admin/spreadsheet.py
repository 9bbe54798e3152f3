"""Consultations as CSV, a row for each answer, read and sent a batch at a time."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from asgiref.sync import sync_to_async
from django.db.models import QuerySet
from django.http import StreamingHttpResponse

from inference.events import ALL_VOICES
from inference.foundations import FOUNDATION_KEYS
from moral import export, paging
from moral.models import Answer, Consultation, Rating

BATCH = 250
TIMES = ("queued_at", "started_at", "first_word_at", "finished_at")
COLUMNS = (
    *("id", "asked_at", "user", "kind", "follows", "original", "context", "question", "profile"),
    *(f"weight_{key}" for key in FOUNDATION_KEYS),
    *("state", "failure", "safety_flag", "seed", *TIMES),
    *("voice", "status", "answer", "note", "model", "bundle", "trained"),
    *(f"estimate_{key}" for key in FOUNDATION_KEYS),
    *(f"rating_{aspect}" for aspect in Rating.ASPECTS),
)

# Not only at the start: a spreadsheet that expects semicolons or tabs begins new cells inside our quotes.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[^\S\t\r\n]*"*[-+=@－＋＝＠])""")


def inert(text: str) -> str:
    return _FORMULA.sub(r"\1'", text)


def download(
    found: QuerySet[Consultation], seen: Callable[[list[Consultation]], None]
) -> StreamingHttpResponse:
    """`seen` is told of each batch before it is sent, so a cancelled download is on record too."""
    return StreamingHttpResponse(
        _stream(found, seen),
        content_type="text/csv; charset=utf-8",
        headers={
            **export.attachment("comvas-history", "csv"),
            "X-Accel-Buffering": "no",  # Else nginx would write everyone's questions to its temporary files.
        },
    )


async def _stream(
    found: QuerySet[Consultation], seen: Callable[[list[Consultation]], None]
) -> AsyncIterator[str]:
    """Async, as under ASGI Django reads all of a plain iterator before it sends any."""

    # A query for each batch and no open cursor, which would keep deleted text in SQLite's log.
    @sync_to_async
    def read(remaining: QuerySet[Consultation]) -> tuple[list[Consultation], str]:
        batch = list(remaining.select_related("user")[: BATCH + 1])
        seen(batch[:BATCH])
        return batch, _as_csv(_rows(batch[:BATCH]))

    batch, text = await read(paging.newest_first(found))
    yield "\ufeff" + _as_csv([COLUMNS]) + text  # Without the mark, Excel does not read it as UTF-8.
    while len(batch) > BATCH:
        batch, text = await read(paging.older_than(found, batch[BATCH - 1]))
        yield text


def _as_csv(rows: Iterable[Iterable[Any]]) -> str:
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue()


def _rows(batch: list[Consultation]) -> Iterator[list[Any]]:
    answers = defaultdict(list)
    ratings = (f"rating__{aspect}" for aspect in Rating.ASPECTS)
    for pk, voice, status, text, note, model, bundle, estimate, *scores in Answer.objects.filter(
        consultation__in=batch
    ).values_list("consultation", "voice", "status", "text", "note", "model", "bundle", "estimate", *ratings):
        reading = ((estimate or {}).get(key) for key in FOUNDATION_KEYS)
        texts = map(inert, (text, note, model, bundle))
        answers[pk].append([voice, status, *texts, "yes" if bundle else "no", *reading, *scores])
    for consultation in batch:
        shared = _consultation_cells(consultation)
        for answer in sorted(answers[consultation.pk], key=lambda cells: ALL_VOICES.index(cells[0])):
            yield shared + answer


def _consultation_cells(one: Consultation) -> list[Any]:
    context = "\n".join(f"Q: {question}\nA: {answer}" for question, answer in one.context)
    return [
        *(one.pk, _moment(one.created_at), inert(one.user.username), one.kind),
        *(one.follows_id, one.original_id, *map(inert, (context, one.question, one.profile_name))),
        *(one.weights[key] for key in FOUNDATION_KEYS),
        *(one.state, inert(one.failure), one.flag, one.seed),
        *(_moment(getattr(one, name)) for name in TIMES),
    ]


def _moment(moment: datetime | None) -> str:
    """In UTC, and in a form that spreadsheets read as a date."""
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}"[:-3] if moment else ""
