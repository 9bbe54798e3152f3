import json
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from inference.adapters import Adapter
from inference.bundle import SHIPPED, TRAINABLE_VOICES, Bundle, find_bundle, write_manifest
from inference.config import DEFAULT_MODEL
from inference.errors import ModelUnavailable


def save_adapter(folder, module="self_attn.q_proj", **config):
    folder.mkdir(exist_ok=True)
    (folder / "adapter_config.json").write_text(json.dumps({"r": 2, "lora_alpha": 6} | config))
    name = f"base_model.model.model.layers.3.{module}"
    tensors = {f"{name}.lora_A.weight": np.ones((2, 4), "f"), f"{name}.lora_B.weight": np.ones((5, 2), "f")}
    save_file(tensors, folder / "adapter_model.safetensors")


@pytest.fixture
def folder(tmp_path):
    save_adapter(tmp_path / "care")
    write_manifest(tmp_path, "some/model", "abc", ["care"], {})
    return tmp_path


def test_a_bundle_names_its_model_and_adapters(folder):
    bundle = find_bundle("some/model", folder)
    assert (bundle.revision, bundle.adapters) == ("abc", {"care": folder / "care"})
    down, up = Adapter.load(folder / "care").pairs[3, "q_proj"]
    assert (down @ up).tolist() == [[6.0] * 5] * 4


def test_a_bundle_is_never_used_with_another_model(folder):
    assert find_bundle("other/model", None) is None
    with pytest.raises(ModelUnavailable, match="trained for “some/model”"):
        find_bundle("other/model", folder)


def test_the_shipped_bundle_is_whole_and_holds_voices_back_unless_it_is_chosen():
    default, whole = find_bundle(DEFAULT_MODEL, None), find_bundle(DEFAULT_MODEL, Path("shipped"))
    assert (default.serving, whole.serving) == (["care", "sanctity"], list(TRAINABLE_VOICES))
    assert all(Adapter.load(folder).pairs for folder in default.adapters.values())
    assert sum(file.stat().st_size for file in SHIPPED.parent.rglob("*.*")) < 40e6


def test_a_bundle_from_before_cues_has_none(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    del manifest["cued"]
    (folder / "manifest.json").write_text(json.dumps(manifest))
    assert not Bundle.load(folder).cued


def test_a_changed_adapter_is_noticed(folder):
    save_adapter(folder / "care", lora_alpha=7)
    with pytest.raises(ModelUnavailable, match="checksums"):
        Bundle.load(folder)


@pytest.mark.parametrize("manifest", ["", "[]", "{}", '{"format_version": 99, "prompt_format": 1}'])
def test_a_bad_manifest_gets_a_message(folder, manifest):
    (folder / "manifest.json").write_text(manifest)
    with pytest.raises(ModelUnavailable, match="bundle in"):
        Bundle.load(folder)


@pytest.mark.parametrize("change", [{"module": "mlp.up_proj"}, {"use_dora": True}])
def test_an_adapter_that_would_apply_only_in_part_is_refused(tmp_path, change):
    save_adapter(tmp_path, **change)
    with pytest.raises(ModelUnavailable, match="not a plain LoRA"):
        Adapter.load(tmp_path)
