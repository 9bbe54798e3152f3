"""The prepared model's token embeddings."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np


class Embeddings:
    """The file is mapped anew for each look-up. Left mapped, its 200 MB would come to stay in memory."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "embeddings.npy"
        self.vocabulary, self.width = np.load(self._file, mmap_mode="r").shape

    def of(self, tokens: Sequence[int] | np.ndarray) -> np.ndarray:
        return np.load(self._file, mmap_mode="r")[tokens].astype(np.float32)
