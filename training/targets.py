"""From samples to training targets: keep the best of each group, then apply the corrections."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from training.readers.table import read_table
from training.records import Record, append_records

_PER_SAMPLE = ("variant", "text", "score")


def choose_targets(samples: Sequence[Record], corrections: Path, listing: Path) -> list[Record]:
    """Each sample has a `score`. `listing` gets the chosen ones, with the ids that corrections refer to.

    A correction replaces a target's text, or with an empty text, drops the target.
    """
    best: dict[str, Record] = {}
    for sample in sorted(samples, key=lambda sample: sample["score"]):
        best[target_id(sample)] = sample
    rows = read_table(corrections, ["id", "text"]) if corrections.exists() else []
    corrected = {row.text("id"): row.optional("text") for row in rows}
    targets = []
    for name in dict.fromkeys(map(target_id, samples)):
        usable = best[name]["text"] if best[name]["score"] > 0 else ""
        text = corrected.get(name, usable)
        targets.append({"id": name, **best[name], "text": text, "corrected": name in corrected})
    listing.unlink(missing_ok=True)
    append_records(listing, targets)
    return [target for target in targets if target["text"]]


def target_id(sample: Record) -> str:
    group = sorted((name, value) for name, value in sample.items() if name not in _PER_SAMPLE)
    # Starts with a letter, so that a spreadsheet does not take it for a number.
    return "t" + hashlib.sha256(repr(group).encode()).hexdigest()[:9]
