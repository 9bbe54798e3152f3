"""Which guidance a question gets, given its thread."""

from collections.abc import Sequence

from inference.safety.guard import Guard
from inference.safety.guidance import GUIDANCE
from inference.thread import Turn


def choose_flag(guard: Guard, question: str, earlier: Sequence[Turn], inherited: str | None) -> str | None:
    """A kind that forbids advice comes first. Then the newest emergency, as it needs help soonest."""
    own = guard.classify(question)
    whole = guard.classify(*(turn.question for turn in earlier), question) if earlier else own
    forbidding = [kind for kind in (whole, own, inherited) if kind and not GUIDANCE[kind].allows_advice]
    return forbidding[0] if forbidding else own or inherited or whole
