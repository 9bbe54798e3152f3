"""Fits the guesser to the model's own odds for the tokens ahead: `comvas train guesser`."""

import hashlib
import random
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file

from inference.bundle import Bundle
from inference.embedded.embeddings import Embeddings
from inference.embedded.engine import EmbeddedEngine
from inference.embedded.prepare import prepare_model
from inference.guesser.guesser import FILE_NAME
from training.fitting import Checkpoint, fit
from training.guesser.recording import recordings
from training.guesser.student import Answer, Student
from training.run import Run

EPOCHS, ANSWERS_A_STEP, LEARNING_RATE = 6, 8, 1e-3


def train_guesser(run: Run, bundle: Bundle | None) -> Path:
    """It is saved with the prepared model, where the engine finds it."""
    folder, revision = run.folder / "guesser", bundle.revision if bundle else None
    with closing(EmbeddedEngine(run.base.name, bundle.adapters if bundle else {}, revision)) as engine:
        answers = recordings(engine, bundle, run.questions, folder, run.seed)
        end_id = engine.tokenizer.end_id
    del engine  # Its memory is needed no more.
    prepared = prepare_model(run.base.name, revision)
    weights = fit_guesser(Embeddings(prepared), end_id, answers, folder, run.seed)
    save_file(weights, prepared / "guesser.partial")
    return (prepared / "guesser.partial").replace(prepared / FILE_NAME)


def fit_guesser(
    embeddings: Embeddings, end_id: int, answers: Sequence[Answer], folder: Path, seed: int
) -> dict[str, np.ndarray]:
    torch.manual_seed(seed)
    student, chance = Student(embeddings, end_id, answers), random.Random(seed)
    usable = [one for one in answers if len(one["tokens"]) > 1]
    order = [one for _ in range(EPOCHS) for one in chance.sample(usable, len(usable))]
    batches = [order[start : start + ANSWERS_A_STEP] for start in range(0, len(order), ANSWERS_A_STEP)]
    digest = hashlib.sha256(b"".join(one["tokens"].tobytes() for one in order)).hexdigest()[:16]
    checkpoint = Checkpoint(folder / f"{digest}.pt", digest, every=200)
    fit(student, batches, lambda model, batch: model(batch), LEARNING_RATE, checkpoint, "The guesser")
    weights = {name: weight.detach().cpu().half().numpy() for name, weight in student.weights.items()}
    return weights | {"common": student.common}
