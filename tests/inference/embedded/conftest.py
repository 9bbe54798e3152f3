"""The real small model, with adapters strong enough that using the wrong one shows."""

import pytest
import torch

from inference.config import SMALL_MODEL
from inference.embedded.engine import EmbeddedEngine
from training.base_model import BaseModel, with_new_adapter


@pytest.fixture(scope="package")
def adapters(tmp_path_factory):
    base, folders = BaseModel(SMALL_MODEL), {}
    for seed, name in enumerate(["care", "loyalty"]):
        torch.manual_seed(seed)
        model = with_new_adapter(base.load())
        for weight_name, weight in model.named_parameters():
            if "lora_B" in weight_name:
                weight.data.normal_(std=0.5)
        folders[name] = tmp_path_factory.mktemp(name)
        base.save_adapter(model, folders[name])
    return folders


@pytest.fixture(scope="package")
def embedded(adapters):
    engine = EmbeddedEngine(SMALL_MODEL, adapters)
    yield engine
    engine.close()
