import json

import pytest

from inference.errors import InvalidInput
from training.readers.contrasts import read_contrasts

ROW = {"question": "Stay?", "voice": "care", "text": "She needs you. So, stay."}


def written(folder, *rows):
    (folder / "contrasts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return folder / "contrasts.jsonl"


def test_an_answers_twins_are_gathered(tmp_path):
    rows = [ROW | {"worse": "Go."}, ROW | {"voice": "Loyalty", "worse": ""}, ROW | {"worse": "He needs you."}]
    assert read_contrasts(written(tmp_path, *rows)) == [
        ROW | {"worse": ["Go.", "He needs you."]},
        ROW | {"voice": "loyalty", "worse": []},
    ]


def test_an_unknown_voice_is_refused_with_its_row_and_column(tmp_path):
    with pytest.raises(InvalidInput, match=r"row 2, .*voice"):
        read_contrasts(written(tmp_path, ROW | {"worse": ""}, ROW | {"voice": "liberty", "worse": ""}))
