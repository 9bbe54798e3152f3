import json

import pytest

from training.evaluation.features import Encoder
from training.evaluation.judge import Judge
from training.evaluation.settings import DILEMMAS, EvaluationSettings
from training.readers.references import read_dilemmas
from training.rewards.settings import SMOKE


@pytest.fixture(scope="session")
def small_judge():
    """The real judge's code, on a small encoder and fewer examples."""
    examples = read_dilemmas(DILEMMAS / "judge.jsonl")[:30]
    return Judge(Encoder(SMOKE.encoder, 3), Encoder(SMOKE.encoder, 1, "Yes."), examples)


@pytest.fixture(scope="session")
def three_dilemmas(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dilemmas")
    lines = (DILEMMAS / "development.jsonl").read_text("utf-8").splitlines()[:3]
    file, reworded = folder / "three.jsonl", folder / "reworded.jsonl"
    file.write_text("\n".join(lines), "utf-8")
    reworded.write_text(
        json.dumps({"question": json.loads(lines[0])["question"], "reworded": "Ask for more?"})
    )
    return EvaluationSettings(file, reworded, judge_check=file)
