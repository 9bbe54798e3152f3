"""What the council needs of an engine."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Literal, Protocol

from inference.errors import InvalidInput

Message = tuple[Literal["system", "user", "assistant"], str]

# Sampling ignores tokens less likely than this share of the likeliest.
MIN_P = 0.08


@dataclass(frozen=True)
class Prompt:
    """A chat. Engines may cache all but the last message, so only that one may hold a user's text.

    `opening` is put in the model's mouth; an engine returns only what follows it.
    """

    messages: tuple[Message, ...]
    opening: str = ""

    def asking_for_opening(self) -> "Prompt":
        """The opening as a wish, which leaves the whole answer to the model."""
        if not self.opening:
            return self
        *fixed, (role, text) = self.messages
        return Prompt((*fixed, (role, f"{text}\n\nBegin your answer with these words: {self.opening}")))


@dataclass(frozen=True, eq=False)
class Request:
    prompt: Prompt
    max_tokens: int
    adapter: str | None = None
    temperature: float = 0.0
    seed: int = 0
    min_tokens: int = 0  # for benchmarks, whose answers must have a set length
    # The embedded engine shows it each token, with the hidden state and logits from which it was chosen.
    observer: Callable[[int, Any, Any], None] | None = None


@dataclass(frozen=True)
class Output:
    """One token's text. The last output of a request has `end`; after an error, `text` is the cause."""

    request: Request
    text: str
    end: Literal["stop", "length", "error"] | None = None


class Engine(Protocol):
    model: str

    def submit(self, requests: Sequence[Request], outputs: SimpleQueue[Output]) -> None:
        """Start all the requests, or raise InvalidInput and start none."""

    def require_fit(self, request: Request) -> None:
        """Raise InvalidInput if the request is known to be too long."""

    def cancel(self, request: Request) -> None:
        """Drop the request before its next token. Harmless if it has ended."""

    def serving(self, adapter: Path) -> AbstractContextManager[str]:
        """Serve one more adapter until the block ends, under the name given. Raises ModelUnavailable."""

    def check(self) -> None:
        """Raise ModelUnavailable unless a request could be answered now."""

    def close(self) -> None: ...


class ChatOnly:
    """Marks an engine that cannot put an opening in the model's mouth."""


class Crowded:
    """Marks an engine on which each request slows the others."""


def require_room(request: Request, prompt: Sequence[int], context: int) -> None:
    if (tokens := len(prompt) + request.max_tokens) > context:
        raise InvalidInput(
            f"The question is too long for this model: with its answer it needs {tokens:,} "
            f"tokens, and the model reads {context:,}. Please shorten it."
        )
