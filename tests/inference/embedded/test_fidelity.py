import numpy as np
import pytest
import torch
from transformers import GraniteConfig, GraniteForCausalLM

from inference.config import SMALL_MODEL
from inference.embedded import graph
from inference.engine import Request
from inference.hub import SMALL_FILES, fetch
from inference.prompts import plain_prompt
from training.base_model import BaseModel, with_new_adapter
from training.bench.fidelity import Reference, trace_engine

QUESTIONS = [
    "Should I tell my friend that her cooking is bad?",
    "Can I skip my cousin's wedding for a match?",
]
NAMES = [None, "care", "loyalty"]


def test_each_row_of_a_mixed_batch_matches_peft_with_its_own_adapter_and_no_other(adapters):
    requests = [Request(plain_prompt(question), 24, name, 0.8) for name in NAMES for question in QUESTIONS]
    traces = trace_engine(SMALL_MODEL, adapters, requests)
    reference = Reference(SMALL_MODEL, adapters)
    for used in NAMES:
        own = [trace for trace, request in zip(traces, requests, strict=True) if request.adapter == used]
        for assumed in NAMES:
            divergence = np.concatenate([reference.divergence(trace, assumed) for trace in own]).mean()
            assert divergence < 0.05 if assumed == used else divergence > 0.3, (used, assumed, divergence)


@pytest.mark.parametrize("levels", [63, graph.activation_levels()])
def test_granites_multipliers_and_an_adapter_on_every_layer_match_peft(tmp_path, monkeypatch, levels):
    monkeypatch.setattr(graph, "activation_levels", lambda: levels)
    monkeypatch.setattr("training.base_model.first_adapted_layer", lambda layers: 0)
    torch.manual_seed(0)
    shape = {"hidden_size": 64, "intermediate_size": 96, "num_attention_heads": 4, "num_key_value_heads": 2}
    multipliers = {"embedding_multiplier": 3.0, "residual_multiplier": 0.3, "attention_multiplier": 0.1}
    model = GraniteForCausalLM(
        GraniteConfig(
            vocab_size=49152,
            num_hidden_layers=2,
            initializer_range=0.3,
            logits_scaling=2.0,
            **shape,
            **multipliers,
        )
    )
    folder = tmp_path / "model"
    model.save_pretrained(folder)
    for name in ("tokenizer.json", "tokenizer_config.json"):
        (folder / name).write_bytes((fetch(SMALL_MODEL, SMALL_FILES) / name).read_bytes())
    adapted = with_new_adapter(model)
    for weight in adapted.parameters():
        if weight.requires_grad:
            weight.data.normal_(std=0.3)
    adapters = {"care": tmp_path / "care"}
    BaseModel(str(folder)).save_adapter(adapted, adapters["care"])
    monkeypatch.setenv("COMVAS_HOME", str(tmp_path / "home"))

    (trace,) = trace_engine(str(folder), adapters, [Request(plain_prompt(QUESTIONS[0]), 12, "care", 1.0)])

    reference = Reference(str(folder), adapters)
    assert reference.divergence(trace, "care").mean() < 0.05
    assert reference.divergence(trace, None).mean() > 0.2
