"""Writes samples to a file, skipping those that are there already."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from inference.draft import Draft
from training.records import Record, append_records, read_records

SAMPLING_TEMPERATURE = 0.4

Writer = Callable[[Sequence[Draft]], Iterator[Draft]]


@dataclass(frozen=True)
class Sample:
    key: Record
    draft: Draft


def write_samples(
    path: Path, samples: Sequence[Sample], open_writer: Callable[[], AbstractContextManager[Writer]]
) -> list[Record]:
    """Each sample's key and `text`. The model is loaded only if some are missing."""
    texts = {}
    for record in read_records(path):
        text = record.pop("text")
        texts[_identity(record)] = text
    missing = {sample.draft: sample.key for sample in samples if _identity(sample.key) not in texts}
    if missing:
        with open_writer() as write:
            done = len(samples) - len(missing)
            for draft in tqdm(write(list(missing)), f"Writing {path.stem}", len(samples), initial=done):
                texts[_identity(missing[draft])] = draft.text
                append_records(path, [missing[draft] | {"text": draft.text}])
    return [sample.key | {"text": texts[_identity(sample.key)]} for sample in samples]


def _identity(key: Record) -> str:
    return json.dumps(key, sort_keys=True)
