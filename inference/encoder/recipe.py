"""Which encoder a model is built on, and what that encoder calls its parts."""

from dataclasses import dataclass
from pathlib import Path

from inference.errors import ModelUnavailable
from inference.hub import fetch

WEIGHTS_FILE = "model.safetensors"


@dataclass(frozen=True)
class Recipe:
    """`title` and `without_it` are for messages. `attention` names query, key, value and output."""

    key: str
    title: str
    without_it: str
    encoder: str
    revision: str
    vocabulary_file: str
    layers: int
    attention: tuple[str, str, str, str]
    attention_norm: str

    @property
    def products(self) -> tuple[str, ...]:
        return (*self.attention, "intermediate.dense", "output.dense")

    def fetch(self) -> Path:
        try:
            return fetch(self.encoder, ["config.json", WEIGHTS_FILE, self.vocabulary_file], self.revision)
        except ModelUnavailable as error:
            raise ModelUnavailable(
                f"The {self.title}'s encoder, “{self.encoder}”, could not be downloaded from Hugging Face, "
                f"so {self.without_it}. Check the connection and the free disk space, then start again."
            ) from error
