import numpy as np
import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from peft import PeftModel
from transformers import LlamaConfig, LlamaForCausalLM

from inference.adapters import Adapter
from inference.errors import ModelUnavailable
from inference.foundations import FOUNDATION_KEYS
from inference.profile import Profile
from tests.personal import write_adapter
from training.personal.blend import write_blend


@pytest.fixture
def agents(tmp_path):
    """Of different ranks and scales."""
    return {key: write_adapter(tmp_path / key, rank=2 + index) for index, key in enumerate(FOUNDATION_KEYS)}


def change(folder):
    return np.matmul(*Adapter.load(folder).pairs[1, "q_proj"])


@settings(derandomize=True, max_examples=15, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.integers(0, 50), min_size=5, max_size=5).filter(any))
def test_the_blend_changes_a_projection_by_the_weighted_mean_of_the_agents(agents, tmp_path, tenths):
    profile = Profile({key: tenth / 10 for key, tenth in zip(FOUNDATION_KEYS, tenths, strict=True)})
    write_blend(agents, profile, "any", tmp_path / "blend")
    expected = np.average([change(agents[key]) for key in FOUNDATION_KEYS], axis=0, weights=tenths)
    np.testing.assert_allclose(change(tmp_path / "blend"), expected, atol=1e-4)


def test_peft_reads_it_as_its_own_concatenation(agents, tmp_path):
    write_blend(agents, Profile.parse("care=3,loyalty=1"), "any", tmp_path / "blend")
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    model = PeftModel.from_pretrained(
        LlamaForCausalLM(LlamaConfig(vocab_size=8, **sizes)), tmp_path / "blend"
    )
    for key in ("care", "loyalty"):
        model.load_adapter(agents[key], key)
    model.add_weighted_adapter(["care", "loyalty"], [0.75, 0.25], "theirs", "cat")
    layer = model.get_base_model().model.layers[1].self_attn.q_proj
    torch.testing.assert_close(
        layer.get_delta_weight("default"), layer.get_delta_weight("theirs"), atol=1e-4, rtol=0
    )


@pytest.mark.parametrize(
    ("odd", "message"), [({"rank": 64}, "at most 64"), ({"layers": [0]}, "different layers")]
)
def test_agents_whose_blend_cannot_be_served_are_refused(agents, tmp_path, odd, message):
    write_adapter(agents["care"], **odd)
    with pytest.raises(ModelUnavailable, match=message):
        write_blend(agents, Profile.equal(), "any", tmp_path / "blend")
