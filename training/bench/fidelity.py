"""How far the embedded engine's next-token odds lie from transformers + PEFT in fp32."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm
from transformers import AutoModelForCausalLM

from inference.adapters import Adapter
from inference.bundle import Bundle
from inference.chat import ChatTokenizer
from inference.embedded.model import Model
from inference.embedded.prepare import prepare_model
from inference.embedded.row import sample
from inference.embedded.stage import LANES
from inference.engine import Request
from inference.events import AGGREGATE
from inference.prompts import plain_prompt
from training.base_model import with_adapters


@dataclass(frozen=True)
class Trace:
    """What the engine read, and its logits for each token that it wrote."""

    tokens: list[int]
    logits: np.ndarray


def trace_engine(model: str, adapters: Mapping[str, Path], requests: Sequence[Request]) -> list[Trace]:
    folder = prepare_model(model)
    tokenizer = ChatTokenizer(folder)
    runner = Model(folder, {name: Adapter.load(path) for name, path in adapters.items()})
    random = np.random.default_rng(0)
    traces = []
    for start in range(0, len(requests), LANES):
        rows = {}
        for request in requests[start : start + LANES]:
            prompt = tokenizer.encode(request.prompt)
            rows[runner.new_reading(prompt, request.adapter, len(prompt) + request.max_tokens)] = request
        seen: dict[object, list[np.ndarray]] = {reading: [] for reading in rows}
        while work := [(reading, reading.unread) for reading in rows if reading.unread]:
            for (reading, _), (logits,) in zip(work, runner.read(work), strict=True):
                seen[reading].append(logits)
                token = sample(logits, rows[reading].temperature, random)
                if token not in tokenizer.special_ids and len(seen[reading]) < rows[reading].max_tokens:
                    reading.tokens.append(token)
        traces += [Trace(reading.tokens, np.stack(seen[reading])) for reading in rows]
    return traces


class Reference:
    def __init__(self, model: str, adapters: Mapping[str, Path]) -> None:
        self._model = AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32)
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
    traces = trace_engine(model, adapters, requests)
    reference = Reference(model, adapters)
    pairs = tqdm(list(zip(traces, requests, strict=True)), "Comparing with fp32")
    divergences = np.concatenate([reference.divergence(trace, request.adapter) for trace, request in pairs])
    return {"tokens": len(divergences), "mean_kl": round(float(divergences.mean()), 4)}
