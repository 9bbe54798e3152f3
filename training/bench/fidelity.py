"""How far the embedded engine's next-token odds lie from transformers + PEFT in fp32."""

from collections.abc import Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm
from transformers import AutoModelForCausalLM

from inference.bundle import Bundle
from inference.draft import Draft, write_all
from inference.embedded.engine import EmbeddedEngine
from inference.engine import Request
from inference.events import AGGREGATE
from inference.prompts import plain_prompt
from training.base_model import with_adapters


@dataclass(frozen=True)
class Trace:
    """What the engine read, and its logits for each token that it wrote."""

    tokens: list[int]
    logits: np.ndarray


def trace_engine(
    model: str, adapters: Mapping[str, Path], requests: Sequence[Request], revision: str | None = None
) -> list[Trace]:
    seen: list[list[tuple[int, np.ndarray]]] = [[] for _ in requests]

    def note(steps: list[tuple[int, np.ndarray]], token: int, state: np.ndarray, logits: np.ndarray) -> None:
        steps.append((token, logits.copy()))

    watched = [replace(one, observer=partial(note, steps)) for one, steps in zip(requests, seen, strict=True)]
    with closing(EmbeddedEngine(model, adapters, revision)) as engine:
        list(write_all(engine, [Draft(request, request.max_tokens) for request in watched]))
        prompts = [engine.tokenizer.encode(request.prompt) for request in requests]
    return [
        Trace(prompt + [token for token, _ in steps[:-1]], np.stack([logits for _, logits in steps]))
        for prompt, steps in zip(prompts, seen, strict=True)
    ]


class Reference:
    def __init__(self, model: str, adapters: Mapping[str, Path], revision: str | None = None) -> None:
        self._model = AutoModelForCausalLM.from_pretrained(model, revision=revision, dtype=torch.float32)
        self._peft = with_adapters(self._model, adapters) if adapters else None

    @torch.no_grad()
    def divergence(self, trace: Trace, adapter: str | None) -> np.ndarray:
        """KL(reference ‖ engine) at each written token."""
        if self._peft and adapter:
            self._peft.set_adapter(adapter)
        with self._peft.disable_adapter() if self._peft and not adapter else nullcontext():
            logits = self._model(torch.tensor([trace.tokens]), logits_to_keep=len(trace.logits)).logits[0]
        exact, engine = logits.log_softmax(-1), torch.from_numpy(trace.logits).log_softmax(-1)
        return (exact.exp() * (exact - engine)).sum(-1).numpy()


def measure_fidelity(model: str, bundle: Bundle | None, questions: Sequence[str]) -> dict[str, float]:
    """Each question is answered by the next of the base model and the agents' adapters."""
    adapters = (
        {voice: path for voice, path in bundle.adapters.items() if voice != AGGREGATE} if bundle else {}
    )
    requests = [
        Request(plain_prompt(question), 64, adapter, 0.7)
        for question, adapter in zip(questions, cycle([None, *adapters]))
    ]
    revision = bundle.revision if bundle else None
    traces = trace_engine(model, adapters, requests, revision)
    reference = Reference(model, adapters, revision)
    pairs = tqdm(list(zip(traces, requests, strict=True)), "Comparing with fp32")
    divergences = np.concatenate([reference.divergence(trace, request.adapter) for trace, request in pairs])
    return {"tokens": len(divergences), "mean_kl": round(float(divergences.mean()), 4)}
