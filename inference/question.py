"""What counts as a question, for every interface."""

import re

from inference.errors import InvalidInput

MAX_QUESTION_CHARS = 4000

# Control characters and lone surrogates: databases and tokenizers reject some, and none has meaning.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


def clean_question(text: str) -> str:
    question = _UNPRINTABLE.sub("", text).strip()
    if not question.strip("\u200b\u200c\u200d\u2060\ufeff \t\n"):
        raise InvalidInput("Write a question first.")
    if len(question) > MAX_QUESTION_CHARS:
        raise InvalidInput(
            f"The question has {len(question):,} characters, and the limit is {MAX_QUESTION_CHARS:,}."
        )
    return question
