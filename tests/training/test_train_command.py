"""The smoke preset, trained for real on the small model and then served."""

import json
import shutil
from dataclasses import replace
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from inference.bundle import TRAINABLE_VOICES, Bundle
from inference.config import SMALL_MODEL
from training.base_model import BaseModel
from training.presets import PRESETS
from training.records import read_records
from training.run import Run

SAMPLES = Path(__file__).parent / "samples"
DATA = [
    "--social-chemistry",
    SAMPLES / "social_chemistry.tsv",
    "--moral-stories",
    SAMPLES / "moral_stories.jsonl",
]


def train(folder, *arguments):
    call_command("train", *arguments, "--preset", "smoke", "--output", folder, stdout=StringIO())


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    train(folder, "all", *DATA)
    return folder


def test_the_bundle_has_every_voice_and_says_how_each_was_trained(run):
    assert set(Bundle.load(run / "bundle").adapters) == set(TRAINABLE_VOICES)
    training = json.loads((run / "bundle" / "manifest.json").read_text())["training"]
    assert set(training["care"]) == {"supervised", "reinforced"}
    assert set(training["aggregate"]) == {"supervised"}
    assert [point["step"] for point in read_records(run / "reinforced" / "care" / "curve.jsonl")] == [0, 1]


def test_only_agents_that_were_not_reinforced_are_weakened_and_cued(run, tmp_path):
    shutil.copytree(run, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("scratch"))
    shutil.rmtree(tmp_path / "reinforced" / "care")
    Run(tmp_path, replace(PRESETS["smoke"], agent_strength=0.5), BaseModel(SMALL_MODEL)).write_bundle()
    bundle = Bundle.load(tmp_path / "bundle")
    alphas = [
        json.loads((one / "adapter_config.json").read_text())["lora_alpha"]
        for one in bundle.adapters.values()
    ]
    assert (bundle.cued, alphas) == (["care"], [8, 16, 16, 16, 16, 16])


def test_the_bundle_is_served(run, monkeypatch):
    monkeypatch.setenv("COMVAS_MODEL", SMALL_MODEL)
    monkeypatch.setenv("COMVAS_BUNDLE", str(run / "bundle"))
    printed = StringIO()
    call_command(
        "ask", "Should I tell my friend that I dislike her gift?", "--json", "--seed=1", stdout=printed
    )
    answers = json.loads(printed.getvalue())["answers"]
    assert {voice for voice, answer in answers.items() if answer["trained"]} == set(TRAINABLE_VOICES)
    assert answers["aggregate"]["text"]


def test_a_finished_run_is_not_trained_again(run, monkeypatch):
    before = Bundle.load(run / "bundle").name
    monkeypatch.setattr("training.base_model.BaseModel.load", None)
    monkeypatch.setattr("training.generation.EmbeddedEngine", None)
    train(run, "all", *DATA)
    assert Bundle.load(run / "bundle").name == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["agents", "--seed", "1"], "holds a run of"),
        (["rewards"], "need both"),
        (["agents", "--questions", "missing.txt"], "Cannot read missing.txt"),
        (["agents", "--rl-steps", "-1"], "0 or more"),
    ],
)
def test_bad_input_is_refused_with_its_cause(run, arguments, message):
    with pytest.raises(CommandError, match=message):
        train(run, *arguments)
