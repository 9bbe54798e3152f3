"""Reads a chat completion request as a question and the turns before it."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ValidationError

from inference.errors import InvalidInput
from inference.question import clean_question
from inference.safety.guidance import GUIDANCE
from inference.thread import Turn
from moral.api.errors import ApiError

MAX_BODY_BYTES = 1_000_000
# The safety classifier reads every user message at every turn. A longer thread is refused, never cut.
MAX_USER_MESSAGES = 50
MAX_THREAD_CHARS = 16_000
RETOLD_ANSWER_CHARS = 1000


class Part(BaseModel):
    type: str
    text: str = ""


def _as_parts(content: Any) -> Any:
    return [{"type": "text", "text": content or ""}] if isinstance(content, str | None) else content


class Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: Annotated[list[Part], BeforeValidator(_as_parts)] = []

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.content if part.type == "text").strip()


class ResponseFormat(BaseModel):
    type: str


class ChatRequest(BaseModel):
    """Other parameters are ignored, since clients send many unasked."""

    model: str
    messages: list[Message]
    stream: bool | None = None
    n: int | None = None
    response_format: ResponseFormat | None = None
    tool_choice: Any = None

    @classmethod
    def read(cls, body: bytes) -> "ChatRequest":
        if len(body) > MAX_BODY_BYTES:
            raise ApiError(413, "request_too_large", f"A request may have up to {MAX_BODY_BYTES:,} bytes.")
        try:
            request = cls.model_validate_json(body)
        except ValidationError as invalid:
            first = invalid.errors()[0]
            param = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"])[1:]
            raise ApiError(
                400, "invalid_value", f"{param or 'Body'}: {first['msg']}.", param or None
            ) from None
        request._refuse_the_impossible()
        return request

    def _refuse_the_impossible(self) -> None:
        if self.n not in (None, 1):
            raise _unsupported("n", "ComVas writes one answer to a question, so n must be 1.")
        if self.response_format and self.response_format.type != "text":
            raise _unsupported("response_format", "ComVas answers in plain text only.")
        if self.tool_choice not in (None, "none", "auto"):
            raise _unsupported("tool_choice", "ComVas does not call tools.")

    def thread(self, local_help: str = "") -> tuple[list[Turn], str]:
        """The earlier turns, and the question. `local_help` is what the site adds to safety guidance."""
        turns: list[Turn] = []
        for index, message in enumerate(self.messages):
            if message.role == "user":
                turns.append(Turn(_question(message, f"messages[{index}].content")))
            elif message.role == "assistant" and turns and message.text:
                turns[-1] = turns[-1]._replace(answer=f"{turns[-1].answer} {message.text}")
        if not turns or turns[-1].answer:
            raise ApiError(400, "invalid_value", "The last message must be the user’s question.", "messages")
        if len(turns) > MAX_USER_MESSAGES or sum(len(turn.question) for turn in turns) > MAX_THREAD_CHARS:
            too_long = (
                f"A chat may have up to {MAX_USER_MESSAGES} of your messages, with {MAX_THREAD_CHARS:,} "
                "characters in all. Start a new chat."
            )
            raise ApiError(400, "context_length_exceeded", too_long, "messages")
        earlier = [Turn(question, _advice(answer, local_help)) for question, answer in turns[:-1]]
        return earlier, turns[-1].question


def _unsupported(param: str, message: str) -> ApiError:
    return ApiError(400, "unsupported_value", message, param)


def _question(message: Message, param: str) -> str:
    if any(part.type != "text" for part in message.content):
        raise _unsupported(param, "ComVas reads text only. Remove the image, sound or file.")
    try:
        return clean_question(message.text)
    except InvalidInput as error:
        raise ApiError(400, "invalid_value", f"{param}: {error}", param) from None


def _advice(answer: str, local_help: str) -> str:
    """Clients send our safety guidance back as part of the answer, where it would crowd out the advice."""
    for guidance in GUIDANCE.values():
        before, found, after = answer.partition(guidance.message)
        if found:
            answer = before + after.lstrip().removeprefix(local_help)
    with suppress(InvalidInput):
        return clean_question(answer.strip()[:RETOLD_ANSWER_CHARS])
    return ""
