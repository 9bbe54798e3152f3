"""Fills the search text of earlier consultations and, on PostgreSQL, indexes its trigrams."""

import logging
from typing import Any

from django.db import DatabaseError, migrations, models, transaction

from moral.models.consultation import searchable

logger = logging.getLogger(__name__)

# The short pending list keeps each flush short, as the write that fills the list has to wait for it.
INDEX = """
    CREATE INDEX moral_consultation_trigrams ON moral_consultation
    USING gin (search_text gin_trgm_ops) WITH (gin_pending_list_limit = 256)
"""


def fill(apps: Any, editor: Any) -> None:
    consultations = apps.get_model("moral", "Consultation").objects.order_by("pk")
    primary = apps.get_model("moral", "Answer").objects.filter(
        consultation=models.OuterRef("pk"), consultation__finished_at__isnull=False, voice="aggregate"
    )
    rows = consultations.values_list("pk", "question", models.Subquery(primary.values("text")))
    batch = list(rows[:1000])
    while batch:
        for pk, question, answer in batch:
            consultations.filter(pk=pk).update(search_text=searchable(question, answer))
        batch = list(rows.filter(pk__gt=batch[-1][0])[:1000])


def add_index(apps: Any, editor: Any) -> None:
    if editor.connection.vendor != "postgresql":
        return
    try:
        with transaction.atomic():
            editor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")  # The database's owner may do this.
            editor.execute(INDEX)
    except DatabaseError:
        logger.warning("Could not add pg_trgm, so search has no index. See docs/administration.md")


def remove_index(apps: Any, editor: Any) -> None:
    editor.execute("DROP INDEX IF EXISTS moral_consultation_trigrams")


class Migration(migrations.Migration):
    dependencies = [("moral", "0004_tally")]
    operations = [
        migrations.RunPython(fill, migrations.RunPython.noop),
        migrations.RunPython(add_index, remove_index),
    ]
