"""Downloads the encoder, merges our adapter into it and rounds it for integer products."""

import hashlib
import shutil
from pathlib import Path

import numpy as np
from filelock import FileLock
from safetensors import safe_open
from safetensors.numpy import load_file
from tqdm import tqdm

from inference import config
from inference.embedded.quantise import quantise
from inference.errors import ModelUnavailable
from inference.hub import fetch
from inference.safety.windows import VOCABULARY_FILE

ENCODER = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
REVISION = "4328cf26390c98c5e3c738b4460a05b95f4911f5"
# Of twelve. The last ones specialise in paraphrase, and separate emergencies less well.
LAYERS = 9
LAYOUT_VERSION = 1
PRODUCTS = (
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)
WORDS = "embeddings.word_embeddings.weight"
_ROWS_AT_ONCE = 10_000


def fetch_encoder() -> Path:
    try:
        return fetch(ENCODER, ["config.json", "model.safetensors", VOCABULARY_FILE], REVISION)
    except ModelUnavailable as error:
        raise ModelUnavailable(
            f"The safety classifier's encoder, “{ENCODER}”, could not be downloaded from Hugging Face, so "
            "nothing can be generated. Check the connection and the free disk space, then start again."
        ) from error


def prepared_folder(weights: Path) -> Path:
    digest = hashlib.sha256(f"{REVISION} {LAYOUT_VERSION}".encode() + weights.read_bytes()).hexdigest()
    return config.home() / "models" / f"safety-{digest[:10]}"


def prepare_classifier(weights: Path, target: Path) -> None:
    """`target` appears whole or not at all."""
    target.parent.mkdir(exist_ok=True)
    with FileLock(f"{target}.lock"):
        if not target.exists():
            learned = {name: tensor.astype(np.float32) for name, tensor in load_file(weights).items()}
            partial = target.with_suffix(".partial")
            partial.mkdir(exist_ok=True)
            _convert(fetch_encoder(), learned, partial)
            partial.rename(target)


def _convert(source: Path, learned: dict[str, np.ndarray], target: Path) -> None:
    shutil.copyfile(source / VOCABULARY_FILE, target / VOCABULARY_FILE)
    _convert_words(source / "model.safetensors", target / f"{WORDS}.npy")
    with safe_open(source / "model.safetensors", "numpy") as encoder:
        kept = ("embeddings.", *(f"encoder.layer.{layer}." for layer in range(LAYERS)))
        names = [name for name in encoder.offset_keys() if name.startswith(kept) and name != WORDS]
        for name in tqdm(names, desc="Preparing the safety classifier", unit="tensor"):
            tensor, module = encoder.get_tensor(name), name.removesuffix(".weight")
            if module.endswith(PRODUCTS):
                if f"{module}.lora_A" in learned:
                    tensor = tensor + learned[f"{module}.lora_B"] @ learned[f"{module}.lora_A"]
                tensor, scale = quantise(tensor)
                # One bit is given up: x86 processors without VNNI overflow when both sides fill a byte.
                tensor = np.rint(tensor / 2).astype(np.int8)
                np.save(target / f"{module}.scale.npy", scale * 2)
            np.save(target / f"{name}.npy", tensor)
    for name, tensor in learned.items():
        if name.startswith("heads."):
            np.save(target / f"{name}.npy", tensor)


def _convert_words(source: Path, target: Path) -> None:
    """The table is 770 MB, so the file is opened anew for each part, which lets read pages leave memory."""
    with safe_open(source, "numpy") as encoder:
        rows, width = encoder.get_slice(WORDS).get_shape()
    words = np.lib.format.open_memmap(target, "w+", np.float16, (rows, width))
    for start in range(0, rows, _ROWS_AT_ONCE):
        part = slice(start, min(rows, start + _ROWS_AT_ONCE))
        with safe_open(source, "numpy") as encoder:
            words[part] = encoder.get_slice(WORDS)[part]
    words.flush()
