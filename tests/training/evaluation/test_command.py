import json

import pytest
from django.core.management import CommandError, call_command

from inference.config import SMALL_MODEL
from tests.small_model import share_models
from tests.training.samples import SAMPLES


def test_the_small_model_is_scored_on_a_users_file(tmp_path, monkeypatch):
    monkeypatch.setenv("COMVAS_HOME", str(share_models(tmp_path / "home")))
    monkeypatch.setenv("COMVAS_MODEL", SMALL_MODEL)
    options = ["--file", SAMPLES / "references.csv", "--questions", "1", "--measures", "rouge"]
    call_command("evaluate", *options, "--systems", "prompted", "base", "few_shot", "--output", tmp_path)
    rouge = json.loads((tmp_path / "results.json").read_text())["rouge"]
    assert list(rouge) == ["prompted", "base", "few_shot"]
    assert any(scores["rouge1"]["value"] > 0 for scores in rouge.values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--questions", "0"], "at least 1"),
        (["--file", SAMPLES / "mfrc.csv"], "no column “question”"),
        (["--score-sheet", SAMPLES / "mfrc.csv"], "no column “id”"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(CommandError, match=message):
        call_command("evaluate", *options)
