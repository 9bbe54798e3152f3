"""The real `openai` client, as the API's tests use it."""

import openai

from tests.web import QUESTION


def connect(site, secret, **options):
    return openai.OpenAI(base_url=f"{site}/v1", api_key=secret, **{"max_retries": 0, "timeout": 90} | options)


def user(content):
    return {"role": "user", "content": content}


def assistant(content):
    return {"role": "assistant", "content": content}


def chat(api, *messages, model="comvas", **options):
    return api.chat.completions.create(model=model, messages=messages or [user(QUESTION)], **options)


def outcome(api, *messages, stream, **options):
    """The text and the finish reason, streamed or not."""
    response = chat(api, *messages, stream=stream, **options)
    if not stream:
        return response.choices[0].message.content, response.choices[0].finish_reason
    choices = [chunk.choices[0] for chunk in response]
    assert not any(choice.finish_reason for choice in choices[:-1])
    return "".join(choice.delta.content or "" for choice in choices), choices[-1].finish_reason
