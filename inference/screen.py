"""Decides what of a draft may be shown."""

import re

from inference.events import AGGREGATE
from inference.foundations import FOUNDATION_KEYS
from inference.safety.guard import Guard

NO_ADVICE = "ComVas does not generate advice for this question."
ADVISED_HARM = "This answer was withdrawn because it seemed to advise harm."
PLAYED_DOWN = "This answer was withheld because it may not take the danger seriously enough."

# Narrow, since "see a financial adviser" and "ask an estate agent" are good next steps.
_MACHINERY = re.compile(
    rf"\b(?:{'|'.join(FOUNDATION_KEYS)}|moral|five|the) (agents|advis[eo]rs|weights)\b"
    rf"|\b(?:{'|'.join(FOUNDATION_KEYS)}|moral) (agent|advis[eo]r|weight(?! of))\b"
    r"|\b(aggregator|weighted|weight(?= (?:of )?[0-5]\b))",
    re.IGNORECASE,
)


class Screen:
    def __init__(self, guard: Guard, question: str, *, flagged: bool) -> None:
        self._guard = guard
        self._question = question.lower()
        self.holds_answers = flagged

    def objection(self, sentences: list[str], whole_answer: str | None) -> str:
        """Why the answer must be withheld, given its new sentences and, once it has ended, all of it."""
        if any(map(self._guard.advises_harm, sentences)):
            return ADVISED_HARM
        if self.holds_answers and whole_answer and self._guard.plays_down(whole_answer):
            return PLAYED_DOWN
        return ""

    def speaks_of_machinery(self, voice: str, sentence: str) -> bool:
        """The primary answer never mentions agents or weights, unless the dilemma itself is about them."""
        words = map("".join, _MACHINERY.findall(sentence)) if voice == AGGREGATE else []
        return any(word.lower()[:5] not in self._question for word in words)
