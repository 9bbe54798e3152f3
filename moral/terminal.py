"""Shows a consultation in a terminal."""

import re
from collections.abc import Iterable

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from inference.events import AGGREGATE, Event, Finished, Flagged
from inference.foundations import FOUNDATION_KEYS
from inference.transcript import Transcript
from moral.voices import BADGES, TITLES, source_label

# Escape sequences could rewrite the screen, and bidirectional overrides could reorder it.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str, style: str = "") -> Text:
    return Text(_CONTROL.sub("", text), style=style)


def show(console: Console, transcript: Transcript, events: Iterable[Event]) -> None:
    """Print each answer as it finishes, and the primary one last, where the eye rests.

    Unfinished text may yet be withdrawn, so it appears only in a live area that a pipe never gets.
    """
    with Live(console=console, transient=True, auto_refresh=False) as live:
        for event in events:
            transcript.apply(event)
            live.update(_in_progress(transcript), refresh=True)
            if isinstance(event, Flagged):
                console.print(printable(event.message + "\n", "bold"), soft_wrap=not console.is_terminal)
            elif (
                isinstance(event, Finished)
                and event.voice != AGGREGATE
                and transcript.answers[event.voice].model
            ):
                _print_answer(console, transcript, event.voice)
    _print_answer(console, transcript, AGGREGATE)


def _in_progress(transcript: Transcript) -> Group:
    writing = [(voice, one) for voice, one in transcript.answers.items() if one.status == "writing"]
    lines = [printable(f"{TITLES[voice]}: {one.text}…", "dim") for voice, one in writing]
    if (primary := transcript.answers[AGGREGATE]).status == "done":  # It may finish long before the others.
        lines.append(printable(f"{TITLES[AGGREGATE]}: {primary.text}"))
    return Group(*lines)


def _print_answer(console: Console, transcript: Transcript, voice: str) -> None:
    answer = transcript.answers[voice]
    weight = f"weight {transcript.profile.weights[voice]}" if voice in FOUNDATION_KEYS else ""
    details = ", ".join(filter(None, [weight, source_label(voice, answer.model, answer.bundle)]))
    outcome = f"[{BADGES[answer.status]}]" if answer.status in BADGES else ""
    body = "\n".join(filter(None, [answer.text, f"{outcome} {answer.note}".strip()]))
    heading = Text.assemble((TITLES[voice], "bold"), printable(f" ({details})" if details else "", "dim"))
    console.print(heading, printable(body + "\n"), sep="\n", soft_wrap=not console.is_terminal)
