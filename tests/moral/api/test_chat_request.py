import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.question import MAX_QUESTION_CHARS
from inference.safety.guidance import GUIDANCE
from inference.thread import Turn
from moral.api.chat_request import MAX_BODY_BYTES, MAX_USER_MESSAGES, RETOLD_ANSWER_CHARS, ChatRequest
from moral.api.errors import ApiError
from tests.moral.api.client import assistant, user

ASKED = user("Should I go?")


def thread(*messages, **options):
    return ChatRequest.read(json.dumps({"model": "comvas", "messages": messages} | options).encode()).thread()


def test_what_clients_send_unasked_is_ignored():
    tool_call = {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]}
    messages = [assistant("Hello!"), {"role": "developer", "content": "Be brief."}, ASKED, tool_call]
    options = {"n": 1, "max_tokens": 5, "tools": [{}], "tool_choice": "auto", "stream": None, "novel": 1}
    assert thread(*messages, {"role": "tool", "content": "42"}, assistant(""), **options) == (
        [],
        "Should I go?",
    )


def test_an_earlier_answer_is_retold_without_our_guidance_and_not_at_length():
    guided = assistant(f"{GUIDANCE['abuse'].message}\n\nTell a\0 teacher.")
    earlier, _ = thread(user("One?"), guided, user("Two?"), assistant("x" * 9000), ASKED)
    assert earlier == [Turn("One?", "Tell a teacher."), Turn("Two?", "x" * RETOLD_ANSWER_CHARS)]


@pytest.mark.parametrize(
    ("messages", "options", "param", "words"),
    [
        ([], {}, "messages", "last message"),
        ([ASKED, assistant("Go.")], {}, "messages", "last message"),
        ([user(" ")], {}, "messages[0].content", "Write a question"),
        ([user(7)], {}, "messages[0].content", "valid array"),
        ([{"role": "judge", "content": "Hm."}], {}, "messages[0].role", "'user'"),
        ([user([{"type": "image_url"}]), ASKED], {}, "messages[0].content", "text only"),
        ([user("x" * (MAX_QUESTION_CHARS + 1)), ASKED], {}, "messages[0].content", "limit is 4,000"),
        ([user("x" * MAX_QUESTION_CHARS)] * 5, {}, "messages", "Start a new chat"),
        ([ASKED] * (MAX_USER_MESSAGES + 1), {}, "messages", "Start a new chat"),
        ([ASKED], {"n": 2}, "n", "must be 1"),
        ([ASKED], {"response_format": {"type": "json_object"}}, "response_format", "plain text"),
        ([ASKED], {"tool_choice": {"type": "function"}}, "tool_choice", "does not call tools"),
        ([ASKED], {"model": None}, "model", "valid string"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(messages, options, param, words):
    with pytest.raises(ApiError, match=words) as refusal:
        thread(*messages, **options)
    assert (refusal.value.status, refusal.value.param) == (400, param)


@pytest.mark.parametrize(
    ("body", "status"),
    [(b"", 400), (b"[]", 400), (b"\xff", 400), (b"[" * 9000, 400), (b" " * (MAX_BODY_BYTES + 1), 413)],
    ids=["empty", "list", "binary", "deep", "large"],
)
def test_a_body_that_is_no_request_is_refused(body, status):
    with pytest.raises(ApiError) as refusal:
        ChatRequest.read(body)
    assert refusal.value.status == status


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(
        st.tuples(st.sampled_from(["user", "assistant", "system"]), st.text("abc", min_size=1)), max_size=20
    )
)
def test_no_user_message_is_ever_dropped(spoken):
    earlier, question = thread(*({"role": role, "content": text} for role, text in spoken), user("Last?"))
    assert [turn.question for turn in earlier] == [text for role, text in spoken if role == "user"]
    assert question == "Last?"
