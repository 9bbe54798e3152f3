"""Puts a reply into OpenAI's two forms: one object, or a stream of chunks."""

import json
import logging
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from django.http import HttpResponse, JsonResponse, StreamingHttpResponse

from moral.api.errors import ApiError, unexpected
from moral.api.reply import Reply

logger = logging.getLogger(__name__)
Replies = AsyncGenerator[Reply, None]
GAP = "\n\n"


async def whole(model: str, replies: Replies) -> HttpResponse:
    async with aclosing(replies):
        async for reply in replies:  # noqa: B007  Only the last counts.
            pass
    if error := reply.error:
        # A client shows nothing of a failed request but its message, so the guidance goes there.
        told = GAP.join([*reply.passages, str(error)]) if reply.guidance else str(error)
        response = ApiError(error.status, error.code, told).response()
        response["X-Should-Retry"] = "false"  # Each automatic retry would be one more consultation.
        return response
    message = {"role": "assistant", "content": GAP.join(reply.passages)}
    return JsonResponse(_head("chat.completion", model, reply) | _body(reply, message=message))


async def streamed(model: str, replies: Replies) -> StreamingHttpResponse:
    first = await anext(replies)  # Before the headers go, so that a refusal has its own status.
    return StreamingHttpResponse(
        _events(model, first, replies),
        content_type="text/event-stream; charset=utf-8",
        headers={"X-Accel-Buffering": "no"},
    )


async def _events(model: str, reply: Reply, later: Replies) -> AsyncGenerator[str, None]:
    head = _head("chat.completion.chunk", model, reply)
    sent: list[str] = []
    async with aclosing(later):
        yield _event(head | _body(Reply(reply.id), delta={"role": "assistant", "content": ""}))
        try:
            while True:
                for passage in reply.passages:
                    if passage not in sent:
                        delta = {"content": GAP + passage if sent else passage}
                        yield _event(head | _body(Reply(reply.id), delta=delta))
                        sent.append(passage)
                if reply.error or reply.finish_reason:
                    break
                yield ": waiting\n\n"
                reply = await anext(later)
        except Exception as error:
            logger.exception("The stream of consultation %s failed", reply.id)
            reply = Reply(reply.id, error=unexpected(error))
    yield _event(reply.error.body() if reply.error else head | _body(reply, delta={}))
    yield "data: [DONE]\n\n"


def _head(kind: str, model: str, reply: Reply) -> dict[str, Any]:
    return {"id": f"chatcmpl-{reply.id}", "object": kind, "created": int(time.time()), "model": model}


def _body(reply: Reply, **choice: dict[str, str]) -> dict[str, Any]:
    return {
        "choices": [{"index": 0, **choice, "finish_reason": reply.finish_reason}],
        "safety": {"kind": reply.flag, "message": reply.guidance} if reply.flag else None,
    }


def _event(data: dict[str, Any]) -> str:
    return f"data: {json.dumps(data)}\n\n"
