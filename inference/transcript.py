"""A consultation's events, gathered into its answers."""

from dataclasses import asdict, dataclass
from typing import Any

from inference.events import VOICES, Event, Finished, Flagged, Started, Wrote
from inference.profile import Profile


@dataclass
class Answer:
    text: str = ""
    status: str = "waiting"
    trained: bool = False
    model: str = ""
    bundle: str = ""
    note: str = ""


class Transcript:
    def __init__(self, question: str, profile: Profile) -> None:
        self.question = question
        self.profile = profile
        self.safety: Flagged | None = None
        self.answers = {voice: Answer() for voice in VOICES}

    def apply(self, event: Event) -> None:
        if isinstance(event, Flagged):
            self.safety = event
            return
        answer = self.answers[event.voice]
        match event:
            case Started(source=source):
                answer.status = "writing"
                answer.trained, answer.model, answer.bundle = source.trained, source.model, source.bundle
            case Wrote(delta=delta):
                answer.text += delta
            case Finished():
                answer.status, answer.text, answer.note = event.status, event.text, event.note

    def as_json(self) -> dict[str, Any]:
        return {
            "question": self.question,
            "profile": dict(self.profile.weights),
            "safety": self.safety and asdict(self.safety),
            "answers": {voice: asdict(answer) for voice, answer in self.answers.items()},
        }
