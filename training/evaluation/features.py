"""Texts as a frozen encoder sees them. Vectors are kept on disk under hashes, with no text."""

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from inference import config
from training.precision import has_fast_bf16
from training.rewards.encoders import load_encoder

BATCH_SIZE = 16
MAX_TOKENS = 512


@dataclass(frozen=True)
class Encoder:
    """Only the lower `layers` run.

    With a `hypothesis`, each text is its premise, and the vector is the hypothesis's.
    """

    model: str
    layers: int
    hypothesis: str = ""

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        keys = {text: hashlib.sha256(repr((self, text)).encode()).digest() for text in texts}
        (folder := config.home() / "models").mkdir(exist_ok=True)
        with closing(sqlite3.connect(folder / "judge.sqlite3", timeout=60)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")

            def stored(text: str) -> Any:
                return store.execute("SELECT vector FROM vectors WHERE key = ?", [keys[text]]).fetchone()

            due = sorted((text for text in keys if not stored(text)), key=len)
            for start in tqdm(range(0, len(due), BATCH_SIZE), "Judging", disable=not due, mininterval=1):
                batch = due[start : start + BATCH_SIZE]
                rows = zip(map(keys.get, batch), map(np.ndarray.tobytes, self._run(batch)), strict=True)
                with store:
                    store.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
            return np.array([np.frombuffer(stored(text)[0], np.float32) for text in texts])

    def _run(self, texts: list[str]) -> np.ndarray:
        tokenizer, model = _loaded(self.model, self.layers)
        hypotheses = [self.hypothesis] * len(texts) if self.hypothesis else None
        tokens = tokenizer(
            texts,
            hypotheses,
            padding=True,
            truncation=True,
            max_length=MAX_TOKENS,
            return_token_type_ids=True,
            return_tensors="pt",
        ).to(model.device)
        mask = tokens["token_type_ids" if hypotheses else "attention_mask"].unsqueeze(-1)
        with torch.no_grad():
            return ((model(**tokens).last_hidden_state.float() * mask).sum(1) / mask.sum(1)).cpu().numpy()


@cache
def _loaded(name: str, layers: int) -> tuple[Any, Any]:
    tokenizer, model = load_encoder(name)
    tokenizer.truncation_side = "left"  # the answer comes last, and a long question must not push it out
    del model.encoder.layer[layers:]
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return tokenizer, model.to(device, torch.bfloat16 if has_fast_bf16() else torch.float32)
