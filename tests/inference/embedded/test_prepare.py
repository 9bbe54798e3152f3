import json

import pytest

from inference.config import SMALL_MODEL
from inference.embedded import prepare
from inference.embedded.engine import EmbeddedEngine
from inference.errors import ModelUnavailable
from inference.hub import SMALL_FILES, fetch


@pytest.fixture(autouse=True)
def empty_home(tmp_path, monkeypatch):
    monkeypatch.setenv("COMVAS_HOME", str(tmp_path / "home"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model_type": "gpt2"}, "runs granite and llama models, and this one is “gpt2”"),
        ({"rope_scaling": {"rope_type": "llama3"}}, "scaled rotary positions"),
        ({"attention_bias": True}, "biases"),
        ({}, "no safetensors file holds"),
    ],
)
def test_a_model_that_cannot_run_gets_a_message_with_the_cause(tmp_path, change, message):
    for file in fetch(SMALL_MODEL, SMALL_FILES).glob("*.json"):
        (tmp_path / file.name).write_bytes(file.read_bytes())
    config = tmp_path / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(ModelUnavailable, match=message):
        prepare.prepare_model(str(tmp_path))


def test_a_missing_model_is_named():
    with pytest.raises(ModelUnavailable, match="“/no/such/model” is not a folder"):
        prepare.prepare_model("/no/such/model")


def test_an_interrupted_preparation_starts_again_and_then_needs_no_download(monkeypatch):
    def interrupt(weight):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(prepare, "quantise", interrupt)
        prepare.prepare_model(SMALL_MODEL)
    folder = prepare.prepare_model(SMALL_MODEL)
    assert (folder / "embeddings.npy").exists()

    monkeypatch.setattr(prepare, "fetch", None)
    assert prepare.prepare_model(SMALL_MODEL) == folder

    (folder / "0.qkv.weight.npy").write_bytes(b"")
    with pytest.raises(ModelUnavailable, match=f"Delete {folder}"):
        EmbeddedEngine(SMALL_MODEL)


def test_another_revision_is_prepared_afresh_and_the_same_one_is_not(monkeypatch):
    source = fetch(SMALL_MODEL, SMALL_FILES)
    monkeypatch.setattr(prepare, "fetch", lambda *arguments: source)
    monkeypatch.setattr(prepare, "_convert", lambda *arguments: None)
    latest = prepare.prepare_model(SMALL_MODEL)
    assert prepare.prepare_model(SMALL_MODEL, source.name) == latest
    assert prepare.prepare_model(SMALL_MODEL, "older") != latest
