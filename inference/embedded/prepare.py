"""Converts a model for the embedded engine, one tensor at a time so that a laptop can do it."""

import hashlib
import re
import shutil
from collections.abc import Callable
from pathlib import Path

import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy as np
from filelock import FileLock
from safetensors import SafetensorError, safe_open
from tqdm import tqdm

from inference import config
from inference.chat import ChatTokenizer
from inference.embedded.architecture import Architecture
from inference.embedded.quantise import quantise
from inference.errors import ModelUnavailable
from inference.hub import SMALL_FILES, WEIGHT_FILES, fetch

LAYOUT_VERSION = 1
_REVISION_FILE = "revision.txt"


def prepare_model(name: str, revision: str | None = None) -> Path:
    """The prepared model's folder. It appears whole or not at all, and is then used offline."""
    target = config.home() / "models" / _folder_name(name)
    if revision and (stamp := target / _REVISION_FILE).exists() and stamp.read_text() != revision:
        target = Path(f"{target}-{hashlib.sha256(revision.encode()).hexdigest()[:10]}")
    if target.exists():
        return target
    target.parent.mkdir(exist_ok=True)
    with FileLock(f"{target}.lock"):
        if target.exists():
            return target
        partial = Path(f"{target}.partial")
        try:
            # Refuse a model that cannot run before downloading its weights.
            source = fetch(name, SMALL_FILES, revision)
            architecture = Architecture.read(source)
            ChatTokenizer(source)
            source = fetch(name, [*SMALL_FILES, WEIGHT_FILES], revision)
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            _convert(source, architecture, partial)
            (partial / _REVISION_FILE).write_text(revision or source.name)  # as the hub's cache names it
        except (OSError, ValueError, KeyError, SafetensorError) as error:
            raise ModelUnavailable(f"The model “{name}” could not be prepared: {error}") from error
        partial.rename(target)
    return target


def _folder_name(name: str) -> str:
    folder = Path(name).expanduser()
    # A model in a folder can be retrained in place.
    stamps = sorted((str(file.resolve()), file.stat().st_mtime_ns) for file in folder.glob("*.safetensors"))
    digest = hashlib.sha256(repr((stamps or name, LAYOUT_VERSION)).encode()).hexdigest()[:10]
    return re.sub(r"[^\w.-]", "_", folder.name)[:80] + f"-{digest}"


def _convert(source: Path, architecture: Architecture, target: Path) -> None:
    read = _tensor_reader(source)

    def save_product(name: str, parts: list[str], factor: float = 1.0) -> None:
        weight, scale = quantise(np.concatenate([read(part) for part in parts]))
        np.save(target / f"{name}.weight.npy", weight)
        np.save(target / f"{name}.scale.npy", scale * np.float32(factor))

    def save_norm(name: str, part: str) -> None:
        np.save(target / f"{name}.npy", read(part).astype(np.float32))

    for layer in tqdm(range(architecture.layers), desc="Preparing the model", unit="layer"):
        at = f"model.layers.{layer}"
        save_norm(f"{layer}.attention_norm", f"{at}.input_layernorm")
        save_product(f"{layer}.qkv", [f"{at}.self_attn.{part}_proj" for part in "qkv"])
        save_product(f"{layer}.out", [f"{at}.self_attn.o_proj"], architecture.residual_scale)
        save_norm(f"{layer}.mlp_norm", f"{at}.post_attention_layernorm")
        save_product(f"{layer}.gate", [f"{at}.mlp.gate_proj"])
        save_product(f"{layer}.up", [f"{at}.mlp.up_proj"])
        save_product(f"{layer}.down", [f"{at}.mlp.down_proj"], architecture.residual_scale)
    save_norm("final_norm", "model.norm")
    head = "model.embed_tokens" if architecture.tied_embeddings else "lm_head"
    save_product("head", [head], architecture.logit_scale)
    np.save(target / "embeddings.npy", read("model.embed_tokens").astype(np.float16))
    for file in SMALL_FILES:
        if (source / file).exists():
            shutil.copyfile(source / file, target / file)


def _tensor_reader(source: Path) -> Callable[[str], np.ndarray]:
    files: dict[str, Path] = {}
    for file in source.glob("model*.safetensors"):
        with safe_open(file, "numpy") as tensors:
            files |= dict.fromkeys(tensors.keys(), file)

    def read(module: str) -> np.ndarray:
        name = f"{module}.weight"
        if name not in files:
            raise ValueError(f"no safetensors file holds {name}")
        # Opened anew each time, so that pages already read leave memory.
        with safe_open(files[name], "numpy") as tensors:
            return tensors.get_tensor(name)

    return read
