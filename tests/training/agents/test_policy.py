"""The shared-prompt paths against the libraries' own, on tiny random models."""

import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM
from trl import GRPOTrainer

from inference.config import SMALL_MODEL
from inference.draft import Draft
from inference.engine import Request
from inference.prompts import plain_prompt
from training.agents.policy import _choose, sample
from training.agents.settings import Reinforcement
from training.agents.trainer import Trainer, trainer_config
from training.base_model import BaseModel, with_new_adapter

BASE = BaseModel(SMALL_MODEL)


@pytest.fixture(
    params=[("llama", {}), ("granite", {"logits_scaling": 4.0, "embedding_multiplier": 3.0})], ids=str
)
def model(request):
    kind, extras = request.param
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, vocab_size=49152, initializer_range=0.5, **sizes, **extras)
    return AutoModelForCausalLM.from_config(config)


def test_answers_written_together_are_those_written_alone(model):
    cases = [("Why?", 6), ("Why not go home?", 2), ("Why?", 4), ("Should I?", 8)]
    drafts = [Draft(Request(plain_prompt(text), limit, temperature=1e-5), 99) for text, limit in cases]
    for draft, tokens in zip(drafts, sample(model, BASE.tokenizer, drafts), strict=True):
        prompt = torch.tensor([BASE.tokenizer.encode(draft.request.prompt)])
        alone = model.generate(prompt, max_new_tokens=draft.request.max_tokens, do_sample=False)
        assert tokens == alone[0, prompt.shape[1] :].tolist()


def test_tokens_are_drawn_by_their_chances_and_unlikely_ones_never():
    torch.manual_seed(0)
    drawn = _choose(torch.tensor([0.02, 0.72, 0.24, 0.02]).log().expand(4000, -1), 1.0)
    assert set(drawn.tolist()) == {1, 2}
    assert (drawn == 1).float().mean() == pytest.approx(0.75, abs=0.02)


def test_log_probabilities_and_their_gradients_are_trls_own(model, tmp_path):
    model = with_new_adapter(model)
    trainer = Trainer(model, BASE, len, ["Why?"], trainer_config(Reinforcement(steps=1), 0, tmp_path))
    tokens = torch.tensor([[0, 5, 6, 7, 8, 0, 0], [0, 5, 6, 7, 9, 3, 0], [4, 5, 9, 3, 0, 0, 0]])
    mask, results = (tokens > 0).long(), []
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    for kind in (Trainer, GRPOTrainer):
        scores = kind._get_per_token_logps_and_entropies(trainer, model, tokens, mask, 4)[0] * mask[:, -4:]
        results.append((scores, torch.autograd.grad(scores.sum(), weights)))
    torch.testing.assert_close(*results, atol=1e-3, rtol=1e-3)
