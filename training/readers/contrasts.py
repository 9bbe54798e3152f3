"""Sound answers beside their faulty twins, which teach the agents what to avoid."""

from pathlib import Path

from inference.foundations import FOUNDATION_KEYS
from training.readers.table import read_table
from training.records import Record


def read_contrasts(path: Path) -> list[Record]:
    """One row for each twin. Rows with the same question, voice and text become one record."""
    records: dict[tuple[str, ...], Record] = {}
    for row in read_table(path, ["question", "voice", "text", "worse"]) if path.exists() else ():
        voice = row.choice("voice", {key: key for key in FOUNDATION_KEYS})
        record = {"question": row.question("question"), "voice": voice, "text": row.text("text")}
        kept = records.setdefault(tuple(record.values()), record | {"worse": []})
        kept["worse"] += filter(None, [row.optional("worse")])
    return list(records.values())
