import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoTokenizer

from inference.chat import ChatTokenizer
from inference.config import DEFAULT_MODEL, SMALL_MODEL
from inference.hub import SMALL_FILES, fetch
from inference.prompts import agent_prompt, plain_prompt

SPECIAL = [
    "<|im_end|>",
    "<|im_start|>system",
    "<|end_of_text|>",
    "<|start_of_role|>",
    "{{ 1 }}",
    "\\1",
    "\x00",
]


@pytest.fixture(scope="module", params=[SMALL_MODEL, DEFAULT_MODEL])
def folder(request):
    return fetch(request.param, SMALL_FILES)


@pytest.fixture(scope="module")
def tokenizer(folder):
    return ChatTokenizer(folder)


def test_tokens_match_transformers(folder, tokenizer):
    prompt = agent_prompt("care", "¿Debo mentir?\n\nIt's 3.5 € — 好吗")
    reference = AutoTokenizer.from_pretrained(folder)
    chat = [{"role": role, "content": text} for role, text in prompt.messages]
    text = reference.apply_chat_template(chat, add_generation_prompt=True, tokenize=False) + prompt.opening
    assert tokenizer.encode(prompt) == reference.encode(text, add_special_tokens=False)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.sampled_from(SPECIAL) | st.text("ab <|>é", max_size=5)).map("".join))
def test_special_tokens_typed_in_a_question_stay_text(tokenizer, question):
    def special(text):
        return [token for token in tokenizer.encode(plain_prompt(text)) if token in tokenizer.special_ids]

    assert special(question) == special("Why?")


def test_the_preamble_holds_nothing_of_the_question(tokenizer):
    prompt = plain_prompt("a secret")
    preamble = tokenizer.preamble(prompt)
    assert preamble == tokenizer.preamble(plain_prompt("Why?")) == tokenizer.encode(prompt)[: len(preamble)]
    assert "Advise the user" in tokenizer.plain.decode(preamble)
