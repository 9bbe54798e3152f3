import json
from contextlib import nullcontext
from functools import partial

import pytest

from inference.draft import Draft, write_all
from inference.engine import Prompt, Request
from inference.errors import InvalidInput
from tests.scripted import REPLY, ScriptedEngine
from training.records import read_records
from training.sampling import Sample, write_samples
from training.targets import choose_targets, target_id

SAMPLES = [
    {"question": "A?", "variant": 0, "text": "Poor.", "score": 0.1},
    {"question": "A?", "variant": 1, "text": "Good.", "score": 0.9},
    {"question": "B?", "variant": 0, "text": "Broken", "score": 0},
    {"question": "C?", "variant": 0, "text": "Fine.", "score": 0.5},
]


def chosen(folder, samples=SAMPLES):
    return [
        one["text"] for one in choose_targets(samples, folder / "corrections.jsonl", folder / "targets.jsonl")
    ]


def test_the_best_of_each_group_is_kept_unless_all_are_broken(tmp_path):
    assert chosen(tmp_path) == ["Good.", "Fine."]


def test_a_correction_mends_or_drops_a_target(tmp_path):
    lines = [{"id": target_id(SAMPLES[2]), "text": "Mended."}, {"id": target_id(SAMPLES[3]), "text": ""}]
    (tmp_path / "corrections.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert chosen(tmp_path) == ["Good.", "Mended."]


def test_a_bad_correction_is_named_by_row_and_column(tmp_path):
    (tmp_path / "corrections.jsonl").write_text('{"id": "t1"}')
    with pytest.raises(InvalidInput, match="row 1: there is no column “text”"):
        chosen(tmp_path)


def test_sampling_resumes_after_a_half_written_line(tmp_path):
    path, engine = tmp_path / "samples.jsonl", ScriptedEngine()
    path.write_text('{"n": 0, "text": "Kept."}\n{"n": 1, "te')
    samples = [Sample({"n": n}, Draft(Request(Prompt(()), 99), 2)) for n in range(2)]
    written = write_samples(path, samples, lambda: nullcontext(partial(write_all, engine)))
    assert written == read_records(path) == [{"n": 0, "text": "Kept."}, {"n": 1, "text": REPLY}]
    assert len(engine.requests) == 1
