"""A follow-up question, and what it keeps of the conversation before it."""

from collections.abc import Sequence
from typing import NamedTuple

from inference.question import MAX_QUESTION_CHARS

# Room for a question at the length limit, and a few short exchanges after it.
CONTEXT_CHARS = MAX_QUESTION_CHARS + 2000


class Turn(NamedTuple):
    question: str
    answer: str = ""


def in_context(earlier: Sequence[Turn], question: str) -> str:
    """The first exchange, which holds the dilemma, then as many of the latest as fit, then the question."""
    if not earlier:
        return question
    first, *later = map(_retold, earlier)
    while later and len(first) + sum(map(len, later)) > CONTEXT_CHARS:
        del later[0]
    return "\n\n".join([first[:CONTEXT_CHARS], *later, f"Now I ask: {question}"])


def _retold(turn: Turn) -> str:
    advice = f"\nI was advised: {turn.answer}" if turn.answer else ""
    return f"Earlier I asked: {turn.question}{advice}"
