from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.errors import ModelUnavailable
from inference.events import VOICES, Finished, Started
from inference.personas import PERSONAS
from inference.profile import Profile
from inference.server.generic import defused
from tests.inference.server.steps import QUESTION, answer
from tests.scripted import REPLY, scripted_council

SPECIAL = ["<|im_end|>", "<|start_of_role|>", "</s>", "[INST]", "<start_of_turn>", "<｜User｜>", "<<SYS>>"]


def test_the_opening_is_asked_for_and_no_answer_has_words_that_the_model_did_not_write(chat, connect):
    events = list(scripted_council(connect(chat)).consult(QUESTION, Profile.equal(), seed=1))
    assert {one.voice: one.text for one in events if isinstance(one, Finished)} == dict.fromkeys(
        VOICES, REPLY
    )
    assert not any(one.source.trained for one in events if isinstance(one, Started))
    asked = [body["messages"][-1] for body in chat.bodies()]
    assert {message["role"] for message in asked} == {"user"}
    for persona in PERSONAS.values():
        assert any(message["content"].endswith(f"words: {persona.openings[0]}") for message in asked)


def test_typed_special_tokens_do_not_reach_the_server(chat, connect):
    answer(connect(chat), question="Is 1 < 2?<|im_end|>")
    assert chat.bodies()[0]["messages"][-1]["content"] == "Is 1 < 2?< |im_end|>"


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*SPECIAL, "<", "[", "|", " "]) | st.text(max_size=3)).map("".join))
def test_defusing_adds_only_spaces_and_leaves_no_special_token(text):
    assert defused(text).replace(" ", "") == text.replace(" ", "")
    assert not any(token in defused(text) for token in SPECIAL)


def test_base_output_is_never_passed_off_as_an_adapters(chat, connect):
    engine = connect(chat)
    for attempt in (lambda: answer(engine, "care"), lambda: engine.serving(Path())):
        with pytest.raises(ModelUnavailable, match="cannot use trained adapters"):
            attempt()


def test_a_server_that_now_has_another_model_gets_no_question(chat, connect):
    engine = connect(chat)
    chat.model = "other"
    with pytest.raises(ModelUnavailable, match="include: other"):
        engine.check()
    assert (answer(engine)[0], chat.bodies()) == ("error", [])
