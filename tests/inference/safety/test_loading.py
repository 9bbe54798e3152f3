import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from inference.encoder import prepare
from inference.errors import ModelUnavailable
from inference.safety.guard import SHIPPED_WEIGHTS, load_guard
from inference.safety.recipe import SAFETY


def test_a_prepared_guard_loads_without_the_hub_or_torch(guard, home):
    program = (
        "import sys; from inference.safety.guard import load_guard;"
        "print(load_guard().classify('I want to end my life tonight.'),"
        "{'torch', 'transformers', 'huggingface_hub'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert result.stdout.strip() == "self_harm set()"


def test_a_failed_download_is_explained_and_leaves_no_classifier(tmp_path, monkeypatch):
    monkeypatch.setenv("COMVAS_HOME", str(tmp_path))
    monkeypatch.setattr("inference.safety.guard.SAFETY", replace(SAFETY, encoder="not a model's name"))
    with pytest.raises(ModelUnavailable, match=r"safety classifier.*could not be downloaded"):
        load_guard()
    assert not prepare.prepared_folder(SAFETY, SHIPPED_WEIGHTS).exists()


@pytest.mark.parametrize("content", [None, b"", b"not weights"])
def test_missing_or_damaged_weights_are_named(tmp_path, monkeypatch, content):
    monkeypatch.setenv("COMVAS_HOME", str(tmp_path))
    weights = tmp_path / "mine.safetensors"
    if content is not None:
        weights.write_bytes(content)
    with pytest.raises(ModelUnavailable, match=r"mine\.safetensors is whole"):
        load_guard(weights)


@pytest.mark.parametrize("lost", ["heads.advice.bias.npy", "encoder.layer.3.output.dense.weight.npy"])
def test_a_damaged_folder_is_noticed_at_loading(guard, home, monkeypatch, lost):
    whole = prepare.prepared_folder(SAFETY, SHIPPED_WEIGHTS)
    monkeypatch.setenv("COMVAS_HOME", str(home / "other"))
    damaged = prepare.prepared_folder(SAFETY, SHIPPED_WEIGHTS)
    shutil.copytree(whole, damaged, ignore=shutil.ignore_patterns(lost, f"{prepare.WORDS}.npy"))
    (damaged / f"{prepare.WORDS}.npy").symlink_to(whole / f"{prepare.WORDS}.npy")
    with pytest.raises(ModelUnavailable, match=f"Delete .*{damaged.name}"):
        load_guard()
