"""Downloads an encoder, merges our adapter into it and rounds it for integer products."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from filelock import FileLock
from safetensors import safe_open
from safetensors.numpy import load_file
from tqdm import tqdm

from inference import config
from inference.embedded.quantise import quantise
from inference.encoder.recipe import WEIGHTS_FILE, Recipe
from inference.errors import ModelUnavailable

LAYOUT_VERSION = 1
WORDS = "embeddings.word_embeddings.weight"
_ROWS_AT_ONCE = 10_000


@contextmanager
def prepared(recipe: Recipe, weights: Path) -> Iterator[Path]:
    """The folder to load from, made the first time. A failure within is reported with its remedy."""
    remedy = f"Check that {weights} is whole, and that the data folder is writable and has 1 GB free."
    try:
        folder = prepared_folder(recipe, weights)
        if not folder.exists():
            prepare_encoder(recipe, weights, folder)
        remedy = f"Delete {folder} and start again."
        yield folder
    except ModelUnavailable:
        raise
    except Exception as error:  # ONNX Runtime's, the tokenizers' and safetensors' errors share no base
        raise ModelUnavailable(
            f"The {recipe.title} could not be loaded ({error}), so {recipe.without_it}. {remedy}"
        ) from error


def prepared_folder(recipe: Recipe, weights: Path) -> Path:
    digest = hashlib.sha256(f"{recipe.revision} {LAYOUT_VERSION}".encode() + weights.read_bytes())
    return config.home() / "models" / f"{recipe.key}-{digest.hexdigest()[:10]}"


def prepare_encoder(recipe: Recipe, weights: Path, target: Path) -> None:
    """`target` appears whole or not at all."""
    target.parent.mkdir(exist_ok=True)
    with FileLock(f"{target}.lock"):
        if not target.exists():
            learned = {_own_name(name): part.astype(np.float32) for name, part in load_file(weights).items()}
            partial = target.with_suffix(".partial")
            partial.mkdir(exist_ok=True)
            _convert(recipe, learned, partial)
            partial.rename(target)


def _own_name(name: str) -> str:
    """Without what PEFT and an enclosing network add."""
    return name.replace("encoder.encoder.", "encoder.").removesuffix(".default.weight")


def _convert(recipe: Recipe, learned: dict[str, np.ndarray], target: Path) -> None:
    source = recipe.fetch()
    shutil.copyfile(source / recipe.vocabulary_file, target / recipe.vocabulary_file)
    _convert_words(source / WEIGHTS_FILE, target / f"{WORDS}.npy")
    with safe_open(source / WEIGHTS_FILE, "numpy") as encoder:
        layers = (f"encoder.layer.{layer}." for layer in range(recipe.layers))
        kept = ("embeddings.", "encoder.relative_attention_bias.", *layers)
        names = [name for name in encoder.offset_keys() if name.startswith(kept) and name != WORDS]
        for name in tqdm(names, desc=f"Preparing the {recipe.title}", unit="tensor"):
            tensor, module = encoder.get_tensor(name), name.removesuffix(".weight")
            if module.endswith(recipe.products):
                if f"{module}.lora_A" in learned:
                    tensor = tensor + learned[f"{module}.lora_B"] @ learned[f"{module}.lora_A"]
                tensor, scale = quantise(tensor)
                # One bit is given up: x86 processors without VNNI overflow when both sides fill a byte.
                tensor = np.rint(tensor / 2).astype(np.int8)
                np.save(target / f"{module}.scale.npy", scale * 2)
            np.save(target / f"{name}.npy", tensor)
    for name, tensor in learned.items():
        if ".lora_" not in name:
            np.save(target / f"{name}.npy", tensor)


def _convert_words(source: Path, target: Path) -> None:
    """A table can be 770 MB, so the file is opened anew for each part, which lets read pages leave memory."""
    with safe_open(source, "numpy") as encoder:
        rows, width = encoder.get_slice(WORDS).get_shape()
    words = np.lib.format.open_memmap(target, "w+", np.float16, (rows, width))
    for start in range(0, rows, _ROWS_AT_ONCE):
        part = slice(start, min(rows, start + _ROWS_AT_ONCE))
        with safe_open(source, "numpy") as encoder:
            words[part] = encoder.get_slice(WORDS)[part]
    words.flush()
