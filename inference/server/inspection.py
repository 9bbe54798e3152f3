"""Makes sure that vLLM holds the expected base model and adapters, and that the adapters take effect.

vLLM accepts an adapter whose module names match nothing, and then answers as the base model. So each
adapter scores a fixed text, and must score it differently from the base model.
"""

import asyncio
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from inference.chat import ChatTokenizer
from inference.engine import Prompt
from inference.errors import ModelUnavailable
from inference.names import adapter_name, base_name
from inference.prompts import plain_prompt
from inference.server.connection import Connection, Json, Refused, plain_faults

# Mean change in a token's log-probability. It must exceed what 16-bit rounding alone can cause.
MIN_EFFECT = 0.05
_ADVICE = "Keeping your word matters most here. So, tell her the truth today, and offer to help."
_PROBE = Prompt(plain_prompt("I forgot a promise to my aunt. Should I own up?").messages, _ADVICE)
# A server's first requests also compile its kernels.
_FIRST_PROBE_SECONDS = 60
_STARTED_AT = re.compile(r"^process_start_time_seconds (\S+)", re.MULTILINE)
_RESTART = "Start it with `comvas vllm`, with the same COMVAS_MODEL and COMVAS_BUNDLE."


class Inspector:
    """Its coroutines run on the connection's loop."""

    def __init__(
        self,
        connection: Connection,
        tokenizer: ChatTokenizer,
        model: str,
        revision: str | None,
        adapters: Mapping[str, Path],
    ) -> None:
        self.base = base_name(model, revision)
        self.adapters = {voice: adapter_name(voice, folder) for voice, folder in adapters.items()}
        self.context = 0
        self._connection = connection
        self._model = model
        self._probe = tokenizer.encode(_PROBE)
        self._base_scores: list[float] = []
        self._approved: object = None
        self._running: asyncio.Task[dict[str, Json]] | None = None

    async def check(self) -> dict[str, Json]:
        """The server's models. Callers share one inspection, so a hung server keeps each waiting once."""
        if not self._running or self._running.done():
            self._running = asyncio.create_task(self._inspect())
            self._running.add_done_callback(lambda task: task.cancelled() or task.exception())
        return await asyncio.shield(self._running)

    async def require_approval(self) -> None:
        if self._approved is None:
            await self.check()

    async def require_effect(self, voice: str, name: str, seconds: float | None = None) -> None:
        if effect(await self._scores(name, seconds), self._base_scores) < MIN_EFFECT:
            raise ModelUnavailable(
                f"The adapter “{voice}” has no effect on the model server, which would answer as the base "
                "model. It may have been trained for another model."
            )

    async def _inspect(self) -> dict[str, Json]:
        try:
            cards = await self._connection.models()
            self._require_names(cards)
            roots = [cards[name].get("root") for name in self.adapters.values()]
            identity = (await self._started_at(), roots)
            self.context = cards[self.base]["max_model_len"]
            if identity != self._approved:
                self._approved = None
                self._require_files(cards)
                await self._require_effects()
                self._approved = identity
            return cards
        except BaseException:
            self._approved = None  # What comes back may be another server.
            raise

    def _require_names(self, cards: Mapping[str, Json]) -> None:
        bases = {name: card.get("root") for name, card in cards.items() if card.get("max_model_len")}
        if bases.get(self.base) != self._model:
            found = ", ".join(name if root == self._model else str(root) for name, root in bases.items())
            raise ModelUnavailable(f"The model server has “{found}”, not “{self.base}”. {_RESTART}")
        if missing := [voice for voice, name in self.adapters.items() if name not in cards]:
            raise ModelUnavailable(
                f"The model server lacks this bundle's adapters for {', '.join(missing)}. {_RESTART}"
            )

    def _require_files(self, cards: Mapping[str, Json]) -> None:
        for voice, name in self.adapters.items():
            with suppress(OSError):  # The server may be on another machine.
                if adapter_name(voice, Path(str(cards[name].get("root")))) != name:
                    raise ModelUnavailable(f"The model server has other files for “{voice}”. {_RESTART}")

    async def _require_effects(self) -> None:
        # One at a time, since a shared batch would change the rounding.
        seconds = self._connection.patience + _FIRST_PROBE_SECONDS
        self._base_scores = await self._scores(self.base, seconds)
        for voice, name in self.adapters.items():
            await self.require_effect(voice, name, seconds)

    async def _started_at(self) -> list[str]:
        """Tells a restart that fell between two checks, where a proxy does not hide the metrics."""
        url = self._connection.address.url.removesuffix("/v1")
        try:
            return _STARTED_AT.findall((await self._connection.get(f"{url}/metrics")).text)
        except Refused:
            return []

    async def _scores(self, name: str, seconds: float | None) -> list[float]:
        body = {"model": name, "prompt": self._probe, "echo": True, "logprobs": 0, "max_tokens": 1}
        response = await self._connection.post("/completions", body | {"temperature": 0}, seconds)
        with plain_faults():
            choice = response.json()["choices"][0]
            if _ADVICE not in choice["text"]:
                raise ModelUnavailable(f"The model server's tokenizer is not that of “{self._model}”.")
            # The first token has no score.
            return [float(choice["logprobs"]["token_logprobs"][at]) for at in range(1, len(self._probe))]


def effect(scores: list[float], base_scores: list[float]) -> float:
    return fmean(abs(one - other) for one, other in zip(scores, base_scores, strict=True))
