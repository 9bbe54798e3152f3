"""Fills a scratch database with 90 days of made-up use, in SQL that both PostgreSQL and SQLite run.

Its ratings, times and flags are arithmetic on a row's number. They are there to be timed, and mean nothing.
"""

import hashlib
import json
import random
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone

from inference.events import AGGREGATE, VOICES
from inference.foundations import FOUNDATION_KEYS
from inference.safety.guidance import GUIDANCE
from inference.sentences import split_sentences
from moral.models import AccessRecord, Answer, BaseModel, Consultation, Rating

DILEMMAS = Path(__file__).parents[2] / "training" / "data" / "dilemmas" / "train.jsonl"
SECONDS = 89 * 24 * 3600
POOL = 5003
MODELS = ("usual/model", "seldom/model")
# Words to search for, and how many consultations there are to each that holds one.
PLANTED = {"sundial": 53, "Éloïse": 997, "marzipan": 9973}


def fill(total: int) -> None:
    """The user `heavy` asks a tenth of the questions; the others, about 50 each."""
    with transaction.atomic():
        users = _add_users(total // 50)
        BaseModel.objects.bulk_create(BaseModel(name=name) for name in MODELS)
        _add_pool()
        indexes = _set_indexes_aside()
        _add_consultations(total, users)
        _add_answers()
        _add_ratings()
        for definition in indexes:
            _run(definition)
        _add_access_records(total // 50)
    _run("VACUUM ANALYZE" if _on_postgresql() else "PRAGMA wal_checkpoint(TRUNCATE)")


def _add_users(count: int) -> range:
    User.objects.create(username="admin", is_staff=True, is_superuser=True)
    heavy = User.objects.create(username="heavy")
    User.objects.bulk_create(User(username=f"user{number}") for number in range(count))
    return range(heavy.pk, heavy.pk + count)


def _add_pool() -> None:
    """Pairs of sentences from the project's dilemmas, so that letters are as common as in real English."""
    chance = random.Random(0)
    questions = (json.loads(line)["question"] for line in DILEMMAS.read_text().splitlines())
    sentences = [sentence for text in questions for sentence in split_sentences(text)]
    rows = [
        (
            number,
            " ".join(chance.sample(sentences, 2)),
            json.dumps({key: chance.randint(key == "care", 5) for key in FOUNDATION_KEYS}),
            json.dumps({key: round(chance.random(), 3) for key in FOUNDATION_KEYS}),
        )
        for number in range(POOL)
    ]
    shape = "jsonb" if _on_postgresql() else "text"
    _run(f"CREATE TEMP TABLE pool (id integer PRIMARY KEY, words text, weights {shape}, estimate {shape})")
    connection.cursor().executemany("INSERT INTO pool VALUES (%s, %s, %s, %s)", rows)


def _set_indexes_aside() -> list[str]:
    """Building them afterwards takes a fraction of the time."""
    if not _on_postgresql():
        return []
    _run("SET LOCAL session_replication_role = replica; SET LOCAL maintenance_work_mem = '512MB'")
    indexes = _run(
        "SELECT indexname, indexdef FROM pg_indexes WHERE tablename IN ('moral_consultation', 'moral_answer')"
        " AND indexdef NOT LIKE '%UNIQUE%'"
    ).fetchall()
    for name, _ in indexes:
        _run(f"DROP INDEX {name}")
    return [definition for _, definition in indexes]


def _add_consultations(total: int, users: range) -> None:
    if _on_postgresql():
        numbers = f"SELECT generate_series(1, {total})::bigint AS n"
    else:
        connection.connection.create_function("md5", 1, lambda text: hashlib.md5(text.encode()).hexdigest())
        series = f"SELECT 1 UNION ALL SELECT n + 1 FROM series WHERE n < {total}"
        numbers = f"WITH RECURSIVE series(n) AS ({series}) SELECT n FROM series"
    _run(f"CREATE TEMP TABLE numbers AS {numbers}")
    planted = " || ".join(
        f"CASE WHEN n % {one_in} = 0 THEN ' {word}' ELSE '' END" for word, one_in in PLANTED.items()
    )
    question = f"{_pooled('n')} || ' ' || {_pooled(f'n * 7 + n / {POOL}')} || ' What should I do?' || "
    flags = " ".join(f"WHEN {number} THEN '{kind}'" for number, kind in enumerate(GUIDANCE))
    start = f"{round(timezone.now().timestamp()) - SECONDS - 120} + n * {SECONDS / total}"
    _insert(
        Consultation,
        "FROM numbers",
        id=_id("n"),
        user_id=f"{users.start} + CASE WHEN n % 10 = 0 THEN 0 ELSE 1 + n * 7919 % {len(users) - 1} END",
        question=question + planted,
        search_text=f"lower({question}{planted.lower()} || ' ' || {_text(0)})",
        profile_name="'Everyday'",
        weights=_pooled(f"n % {len(users)}", "weights"),
        base_model=f"CASE WHEN n % 4999 = 0 THEN '{MODELS[1]}' ELSE '{MODELS[0]}' END",
        follows_id=f"CASE WHEN n % 7 = 0 THEN {_id('(n - 1)')} END",
        original_id=f"CASE WHEN n % 21 = 2 THEN {_id('(n - 1)')} END",
        state="CASE n % 101 WHEN 0 THEN 'failed' WHEN 1 THEN 'stopped' ELSE 'done' END",
        flag=f"CASE n % 601 {flags} ELSE '' END",
        created_at=_moment(start),
        queued_at=_moment(start),
        started_at=_moment(f"{start} + n % 3"),
        first_word_at=_moment(f"{start} + 3 + n % 5"),
        finished_at=_moment(f"{start} + 10 + n % 31"),
    )


def _add_answers() -> None:
    voices = " UNION ALL ".join(
        f"SELECT {place} AS place, '{voice}' AS voice" for place, voice in enumerate(VOICES)
    )
    _insert(
        Answer,
        f"FROM numbers CROSS JOIN ({voices}) AS voices ORDER BY n",
        consultation_id=_id("n"),
        voice="voice",
        status="'done'",
        text=_text("place"),
        model=f"'{MODELS[0]}'",
        estimate=f"CASE WHEN place = 0 THEN {_pooled('n', 'estimate')} END",
    )


def _add_ratings() -> None:
    _insert(
        Rating,
        "FROM moral_answer AS a JOIN moral_consultation AS c ON c.id = a.consultation_id"
        f" WHERE voice = '{AGGREGATE}' AND a.id / 8 % 3 = 0",
        answer_id="a.id",
        rated_at="c.finished_at",
        **{aspect: f"1 + a.id / {11 + place} % 5" for place, aspect in enumerate(Rating.ASPECTS)},
    )


def _add_access_records(count: int) -> None:
    ids = [str(pk) for pk in Consultation.objects.values_list("pk", flat=True)[: count + 50]]
    AccessRecord.objects.bulk_create(
        (
            AccessRecord(admin="admin", action="listed", consultations=ids[at : at + 50])
            for at in range(count)
        ),
        batch_size=500,
    )


def _insert(model: type[Model], source: str, /, **expressions: str) -> None:
    """A column with no expression gets its field's default."""
    fields = (field for field in model._meta.concrete_fields if not field.primary_key)
    defaults = {
        str(field.column): field.get_db_prep_save(field.get_default(), connection)
        for field in fields
        if field.column not in expressions
    }
    values = ", ".join([*(sql.replace("%", "%%") for sql in expressions.values()), *["%s"] * len(defaults)])
    columns = ", ".join([*expressions, *defaults])
    sql = f"INSERT INTO {model._meta.db_table} ({columns}) SELECT {values} {source.replace('%', '%%')}"
    connection.cursor().execute(sql, list(defaults.values()))


def _text(place: int | str) -> str:
    return _pooled(f"n * 13 + n / {POOL} * 31 + {place} * 101")


def _pooled(number: str, column: str = "words") -> str:
    return f"(SELECT {column} FROM pool WHERE id = ({number}) % {POOL})"


def _id(number: str) -> str:
    return f"md5(CAST({number} AS text))" + ("::uuid" if _on_postgresql() else "")


def _moment(seconds: str) -> str:
    return f"to_timestamp({seconds})" if _on_postgresql() else f"datetime({seconds}, 'unixepoch')"


def _on_postgresql() -> bool:
    return connection.vendor == "postgresql"


def _run(sql: str) -> Any:
    cursor = connection.cursor()
    cursor.execute(sql)
    return cursor
