"""Which voices of a consultation start next.

The aggregator always waits for the agents that it listens to. On a server the other voices start at once.
Where every row slows the rest, they keep out of the primary answer's way.
"""

from collections.abc import Collection

from inference.events import AGGREGATE
from inference.foundations import FOUNDATION_KEYS


def due(
    waiting: Collection[str], writing: Collection[str], heard: Collection[str], yielding: Collection[str]
) -> list[str]:
    """Of the `waiting` voices, those to start now. The aggregator is always named alone.

    The `yielding` voices are those whose work would slow the primary answer.
    """
    listening = any(voice in heard for voice in (*waiting, *writing))
    if AGGREGATE in waiting and not listening:
        return [AGGREGATE]
    aside = [voice for voice in waiting if voice in yielding and voice not in heard]
    # The baselines wait only with an agent. A round for them alone would cost more than it saves.
    holding = AGGREGATE in (*waiting, *writing) and any(voice in FOUNDATION_KEYS for voice in aside)
    return [voice for voice in waiting if voice != AGGREGATE and not (holding and voice in aside)]
