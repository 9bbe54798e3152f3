"""A llama.cpp or vLLM server as the peer."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath

from inference.engine import MIN_P
from inference.errors import ModelUnavailable
from inference.names import adapter_name
from inference.server.address import Address
from inference.server.connection import Connection, Json, Refused, plain_faults
from training.bench.peer import Call

_PATIENCE_SECONDS = 3600


class ServerPeer:
    overlaps = True

    def __init__(self, url: str, adapters: Mapping[str, Path]) -> None:
        self._connection = Connection(Address.parse(url, "--peer"), _PATIENCE_SECONDS)
        try:
            with plain_faults():
                self.name, self._choices = self._connection.run(self._find(adapters))
            if missing := [voice for voice in adapters if voice not in self._choices]:
                raise ModelUnavailable(
                    f"The peer lacks the adapters for {', '.join(missing)}. Start vLLM with `comvas vllm`, "
                    f"or give llama.cpp each as a file named for its voice, such as {missing[0]}.gguf."
                )
        except BaseException:
            self.close()
            raise

    def write(self, calls: Sequence[Call]) -> None:
        async def write_all() -> None:
            await asyncio.gather(*map(self._write, calls))

        self._connection.run(write_all())

    def close(self) -> None:
        self._connection.close()

    async def _find(self, adapters: Mapping[str, Path]) -> tuple[str, dict[str | None, Json]]:
        """The kind of server, and what a request must say to get each adapter or none."""
        cards = await self._connection.models()
        base = {"model": min(cards, key=lambda name: bool(cards[name].get("parent")))}
        if cards[base["model"]].get("owned_by") == "vllm":
            names = {voice: adapter_name(voice, folder) for voice, folder in adapters.items()}
            return "vLLM", {None: base} | {one: {"model": names[one]} for one in names if names[one] in cards}
        try:
            root = self._connection.address.url.removesuffix("/v1")
            loaded = (await self._connection.get(f"{root}/lora-adapters")).json()
        except Refused:
            raise ModelUnavailable("The peer is neither vLLM nor llama.cpp's server.") from None
        choices: dict[str | None, Json] = {}
        for voice in (None, *(PurePath(one["path"]).stem for one in loaded)):
            scales = [{"id": one["id"], "scale": int(PurePath(one["path"]).stem == voice)} for one in loaded]
            choices[voice] = base | {"lora": scales}
        return "llama.cpp", choices

    async def _write(self, call: Call) -> None:
        request = call.request
        body = self._choices[request.adapter] | {
            "prompt": call.prompt,
            "max_tokens": request.max_tokens,
            "ignore_eos": True,
            "temperature": request.temperature,
            "min_p": MIN_P,
        }
        response = await self._connection.post("/completions", body)
        with plain_faults():
            written = response.json()["usage"]["completion_tokens"]
        if written != request.max_tokens:
            raise ModelUnavailable(
                f"The peer wrote {written} tokens in place of {request.max_tokens}. Give it a longer context."
            )
