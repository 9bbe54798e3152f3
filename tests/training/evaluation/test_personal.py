import json
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest

from inference.errors import InvalidInput
from inference.profile import Profile
from tests.scripted import ScriptedEngine, scripted_council
from training.evaluation.personal.measures import (
    JUDGE,
    OVER_MEAN,
    OVER_NEAREST,
    READERS,
    Scores,
    distance_table,
    nearest_to_owner,
    stage_table,
)
from training.evaluation.personal.run import PersonalEvaluation
from training.finetune import write_record

PROFILES = dict(zip("abc", np.eye(5), strict=False))


def scores(*rows):
    given = np.array([float(any(row)) for row in rows])
    return Scores(dict.fromkeys(READERS, np.array(rows)), given / 2, given)


def test_a_model_can_beat_the_others_mean_and_still_lie_nearest_another():
    exact, torn = scores([0.4, 0, 0, 0, 0], [0, 0, 0, 0, 0]), scores([0.55, 0.45, 0, 0, 0])
    table = distance_table({"a": exact, "b": torn}, PROFILES, JUDGE)
    assert [table["a"][name].value for name in "abc"] == [0, 1.4142, 1.4142]
    assert table["b"][OVER_NEAREST].value == -0.1414 and table["b"][OVER_MEAN].value > 0
    assert nearest_to_owner(table) == ["a"]


def test_gains_are_paired_by_question():
    def stage(gain):
        return {"a": scores([0.1 + gain, 0, 0, 0, 0], [0.7 + gain, 0, 0, 0, 0])}

    table = stage_table({"pretrained": stage(0), "supervised": stage(0), "RL": stage(0.2)}, PROFILES)
    assert table["RL"]["Reward"].value == 0.3
    gain = table["RL over supervised"]["Fit, by the judge"]
    assert (gain.low, gain.high) == (0.2, 0.2)


class NamingEngine(ScriptedEngine):
    @contextmanager
    def serving(self, adapter):
        yield f"{adapter.parent.name} {adapter.name}"


def reply(request):
    return {
        "care adapter": "She is hurt and frightened, and needs gentleness. So, comfort her.",
        "loyalty adapter": "Family sticks together, and you gave your word. So, stand by your brother.",
        None: "",
    }.get(request.adapter, "It depends. Think it over.")


def folder_for(tmp_path, name, weights, model=ScriptedEngine.model):
    (tmp_path / name / "adapter").mkdir(parents=True)
    write_record(tmp_path / name / "adapter", {"model": model, "weights": Profile.parse(weights).weights})
    return tmp_path / name


def test_each_stage_is_heard_once_and_read_by_both_readers(tmp_path, three_dilemmas, small_judge):
    folders = [folder_for(tmp_path, name, f"{name}=5") for name in ("care", "loyalty")]
    engine = NamingEngine(reply)
    for _ in range(2):
        evaluation = PersonalEvaluation(folders, replace(three_dilemmas, questions=2), tmp_path / "out")
        (report,) = evaluation.run(scripted_council(engine), small_judge)
    assert len(engine.requests) == 5 * 2
    results = json.loads((tmp_path / "out" / "results.json").read_text())
    assert {figure["value"] for figure in results["stages"]["pretrained"].values()} == {0}
    assert results["stages"]["RL over supervised"]["Reward"]["value"] > 0
    assert report.read_text().count("Nearest to its owner: 2 of 2") == len(READERS)


def test_folders_that_cannot_be_compared_are_refused(tmp_path, three_dilemmas, small_judge):
    care = folder_for(tmp_path, "care", "care=5")
    for others, message in [
        ([], "at least two"),
        ([tmp_path], "no finished personal model"),
        ([folder_for(tmp_path, "twin", "care=2")], "same proportions"),
        ([folder_for(tmp_path, "foreign", "loyalty=2", "another")], "trained for “another”"),
    ]:
        with pytest.raises(InvalidInput, match=message):
            PersonalEvaluation([care, *others], three_dilemmas, tmp_path).run(scripted_council(), small_judge)
