"""Helpers for the tests of personal models."""

import json
import zlib
from pathlib import Path

import numpy as np
import pytest
from django.conf import settings
from safetensors.numpy import save_file

from inference.adapters import ADAPTER_FILES, first_adapted_layer
from inference.bundle import write_manifest
from inference.config import SMALL_MODEL
from inference.foundations import FOUNDATION_KEYS
from inference.profile import Profile
from moral.personal import orders
from moral.personal.lease import TrainingLease
from tests.scripted import ScriptedEngine
from tests.web import configure

_SMALL_SHAPES = {"q_proj": (576, 576), "k_proj": (576, 192), "v_proj": (576, 192), "o_proj": (576, 576)}


def write_adapter(folder, rank=8, alpha=16, layers=(1,), shapes=None, size=1.0):
    """A random LoRA, seeded by its folder's name."""
    rng, shapes = np.random.default_rng(zlib.crc32(folder.name.encode())), shapes or {"q_proj": (16, 16)}
    tensors = {
        f"base_model.model.model.layers.{layer}.self_attn.{projection}.lora_{side}.weight": rng.normal(
            0, size, shape
        ).astype(np.float32)
        for layer in layers
        for projection, (inputs, outputs) in shapes.items()
        for side, shape in (("A", (rank, inputs)), ("B", (outputs, rank)))
    }
    config = {"peft_type": "LORA", "r": rank, "lora_alpha": alpha}
    config |= {"target_modules": list(shapes), "layers_to_transform": list(layers)}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ADAPTER_FILES[0]).write_text(json.dumps(config))
    save_file(tensors, folder / ADAPTER_FILES[1])
    return folder


def write_small_agents(folder, voices=FOUNDATION_KEYS):
    """A bundle for the small model, whose agents change it only a little."""
    for voice in voices:
        write_adapter(
            folder / voice, layers=range(first_adapted_layer(30), 30), shapes=_SMALL_SHAPES, size=0.01
        )
    write_manifest(folder, SMALL_MODEL, None, voices, {})
    return folder


def new_profile(user, weights="care=5,fairness=3", name="Gentle"):
    return user.profiles.create(name=name, weights=Profile.parse(weights).weights)


def claim():
    return TrainingLease.claim_next(ScriptedEngine.model, 30)


def trained(profile, scratch):
    orders.order(profile)
    claim().finish(write_adapter(scratch / "adapter"))
    return type(profile).objects.get(pk=profile.pk).personal_model


def stored_files():
    return [file for file in Path(settings.MEDIA_ROOT).rglob("*") if file.is_file()]


@pytest.fixture
def profile(owner, settings, tmp_path):
    """The owner's, on a site where personal models are on."""
    settings.MEDIA_ROOT = tmp_path / "storage"
    configure(personal_models=True)
    return new_profile(owner)
