import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import GraniteConfig, GraniteForCausalLM

from training.base_model import with_new_adapter
from training.fitting import Checkpoint, fit
from training.layers import Contrast, Example, FrozenStates, UpperLayers
from training.packing import pack

EXAMPLES = [Example((1, 2, 3, 4, 5, 0), 3), Example((1, 2, 3, 7, 0), 2), Example((1, 9, 8, 0), 2)]
CONTRAST = Contrast((1, 2, 3, 4, 5, 6, 7, 0), 6, worse=((1, 2, 3, 9, 8, 7, 6, 5, 0), (1, 2, 3, 4, 5, 6, 0)))


@pytest.fixture(autouse=True)
def single_precision(monkeypatch):
    monkeypatch.setattr("training.fitting.has_fast_bf16", lambda: False)


def network(folder):
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 5, "num_attention_heads": 2}
    multipliers = {"embedding_multiplier": 3.0, "residual_multiplier": 0.3, "logits_scaling": 2.0}
    model = GraniteForCausalLM(GraniteConfig(vocab_size=10, initializer_range=0.3, **shape, **multipliers))
    frozen = FrozenStates(folder)
    frozen.compute(model, [EXAMPLES, [CONTRAST]])
    with_new_adapter(model)
    return UpperLayers(model, frozen)


@settings(derandomize=True)
@given(st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=6), min_size=1, max_size=5))
def test_in_a_pack_each_token_sees_exactly_what_precedes_it(sequences):
    packed = pack(sequences)
    for sequence, path in zip(sequences, packed.paths, strict=True):
        for position, node in enumerate(path):
            assert packed.positions[node] == position
            assert packed.tokens[packed.visible[node]].tolist() == sequence[: position + 1]


def test_the_packed_two_part_loss_is_the_whole_models_loss(tmp_path):
    upper = network(tmp_path)
    total = 0
    for example in EXAMPLES:
        tokens = torch.tensor([example.tokens])
        labels = tokens.clone()
        labels[0, : -example.answer_length] = -100
        total += upper.model(tokens, labels=labels).loss.item() * example.answer_length
    assert upper(EXAMPLES).item() == pytest.approx(total / 7, rel=1e-4)


def test_a_contrast_compares_its_twins_for_three_tokens_from_where_they_part(tmp_path):
    upper = network(tmp_path)

    def log_odds(tokens, start, stop):
        odds = upper.model(torch.tensor([tokens])).logits[0].log_softmax(-1)
        return sum(odds[at - 1, tokens[at]] for at in range(start, stop))

    better, (early, late) = CONTRAST.tokens, CONTRAST.worse
    margins = [log_odds(better, 3, 6) - log_odds(early, 3, 6), log_odds(better, 6, 7) - log_odds(late, 6, 7)]
    expected = -log_odds(better, 2, 8) / 6 - 0.5 * torch.stack(margins).sigmoid().log().mean()
    assert upper([CONTRAST]).item() == pytest.approx(expected.item(), rel=1e-4)


def test_training_lowers_the_loss_and_a_resumed_run_matches_an_unbroken_one(tmp_path):
    def train(name, stop_at=None):
        def loss_of(model, step):
            if step == stop_at:
                raise KeyboardInterrupt
            return model(EXAMPLES)

        return fit(network(tmp_path), range(12), loss_of, 1e-2, Checkpoint(tmp_path / name, "run", 4), name)

    unbroken = train("unbroken")
    with pytest.raises(KeyboardInterrupt):
        train("broken", stop_at=6)
    assert train("broken", stop_at=1) == unbroken
    assert unbroken[-1] < 0.9 * unbroken[0]
