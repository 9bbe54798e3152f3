"""A scripted model server on loopback, with vLLM's habits or those of a plain chat server.

    python -m tests.model_server --port 8001 [--bundle FOLDER] [--pace 0.05] [--kind chat]

`serving_models()` runs it on a thread instead. Point ComVas at it with `environment(url, bundle)`.
`write_bundle(folder)` makes a bundle for it, `steer(url, **script)` changes the `Script`, for streams
in flight too, and `state(url)` counts them.
"""

import argparse
import asyncio
import json
import re
import threading
import time
import zlib
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from inference.bundle import TRAINABLE_VOICES, Bundle, write_manifest
from inference.chat import ChatTokenizer
from inference.config import SMALL_MODEL
from inference.hub import SMALL_FILES, fetch
from inference.names import adapter_name, base_name
from tests.scripted import REPLY


@dataclass(frozen=True)
class Script:
    reply: str = REPLY  # "{now}" in a word becomes time.time_ns() as the word is sent
    pace: float = 0.0  # seconds before each word
    # pause, stall: go silent until the fault is lifted. error: an error event, then [DONE].
    # cut: drop the connection. unfinished: [DONE] with no finish_reason. abort: that finish_reason.
    # garbled: a chunk that is not JSON. A number: refuse with that HTTP status.
    fault: str | int | None = None
    after: int = 2  # words before the fault
    only: str = ""  # the fault hits only models whose name starts so, such as "care" or "personal"
    inert: str | None = None  # adapters whose name starts so act as the base model
    deaf: bool = False  # accept every request, health checks too, and answer none
    slots: int = 100_000  # streams at once; the rest queue


@dataclass
class ModelServer:
    kind: str = "vllm"
    model: str = SMALL_MODEL
    bundle: Path | None = None
    key: str = ""
    script: Script = field(default_factory=Script)
    context: int = 8192
    url: str = ""

    def __post_init__(self):
        self.requests = []  # (path, headers, body)
        self.counts = dict.fromkeys(["open", "writing", "paused", "finished", "cancelled"], 0)
        self.restart()

    def restart(self):
        """Forget what was loaded at run time, and read the bundle again."""
        bundle = Bundle.load(self.bundle) if self.bundle else None
        self.base = base_name(self.model, bundle and bundle.revision)
        folders = bundle.adapters if bundle else {}
        self.adapters = {adapter_name(voice, folder): str(folder) for voice, folder in folders.items()}
        self.started_at = time.time()

    def steer(self, **script):
        self.script = replace(self.script, **script)

    def bodies(self, path="completions"):
        return [body for at, _, body in self.requests if at.endswith(path) and not body.get("echo")]

    async def serve(self, port, ready):
        server = await asyncio.start_server(self._handle, "127.0.0.1", port, backlog=2048)
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        self.loop, self.stopping = asyncio.get_running_loop(), asyncio.Event()
        ready()
        await self.stopping.wait()
        server.close()

    async def _handle(self, reader, writer):
        try:
            with suppress(ConnectionError, asyncio.IncompleteReadError, asyncio.CancelledError):
                first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
                headers = {name.lower(): value for name, value in (one.split(": ", 1) for one in lines)}
                body = json.loads(await reader.readexactly(int(headers.get("content-length", 0))) or "{}")
                path = first.split()[1]
                self.requests.append((path, headers, body))
                if self.script.deaf and path != "/script":
                    await _eof(reader)
                elif reply := self._reply(path, headers, body):
                    status, content = reply
                    data = (content if isinstance(content, str) else json.dumps(content)).encode()
                    writer.write(_head(status, f"content-length: {len(data)}") + data)
                else:
                    await self._stream(body, reader, writer)
        finally:
            writer.close()

    def _reply(self, path, headers, body):
        """(status, content), or None to stream."""
        name, vllm = body.get("model", ""), self.kind == "vllm"
        if path == "/script":
            self.steer(**body)
            return 200, self.counts | {"adapters": list(self.adapters)}
        if path == "/metrics" and vllm:
            return 200, f"process_start_time_seconds {self.started_at}\n"
        if self.key and headers.get("authorization") != f"Bearer {self.key}":
            return 401, {"error": "Unauthorized"}
        if path == "/v1/models":
            return 200, {"data": self._cards() if vllm else [{"id": one} for one in self.model.split()]}
        if path == "/lora-adapters" and self.kind == "llama.cpp":
            voices = [Path(folder).name for folder in self.adapters.values()]
            return 200, [{"id": at, "path": f"/models/{voice}.gguf"} for at, voice in enumerate(voices)]
        if path == "/v1/load_lora_adapter" and vllm:
            if body["lora_name"] in self.adapters or not Path(body["lora_path"]).is_dir():
                return 400, _error(body)
            self.adapters[body["lora_name"]] = body["lora_path"]
            return 200, "Success"
        if path == "/v1/unload_lora_adapter" and vllm:
            return (200, "Success") if self.adapters.pop(body["lora_name"], None) else (404, _error(body))
        if not path.endswith("/completions") or (vllm and name not in (self.base, *self.adapters)):
            return 404, _error(body)
        if body.get("ignore_eos"):
            return 200, {"usage": {"completion_tokens": body["max_tokens"]}}
        if body.get("echo"):
            return 200, {"choices": [self._scores(name, body["prompt"])]}
        if isinstance(self.script.fault, int) and name.startswith(self.script.only):
            return self.script.fault, _error(body)
        return None

    def _cards(self):
        base = {"id": self.base, "root": self.model, "max_model_len": self.context}
        adapters = [{"id": name, "root": root, "parent": self.base} for name, root in self.adapters.items()]
        return [card | {"owned_by": "vllm"} for card in (base, *adapters)]

    def _scores(self, name, tokens):
        inert = self.script.inert is not None and name.startswith(self.script.inert)
        score = -1 if name == self.base or inert else -2 - zlib.crc32(name.encode()) % 5
        return {
            "text": small_tokenizer().plain.decode(tokens),
            "logprobs": {"token_logprobs": [None, *[score] * len(tokens)]},
        }

    @contextmanager
    def _counting(self, name):
        self.counts[name] += 1
        try:
            yield
        finally:
            self.counts[name] -= 1

    async def _stream(self, body, reader, writer):
        writer.write(_head(200, "content-type: text/event-stream\r\ntransfer-encoding: chunked"))
        with self._counting("open"):
            writing, hung_up = (
                asyncio.create_task(self._write(body, writer)),
                asyncio.create_task(_eof(reader)),
            )
            await asyncio.wait([writing, hung_up], return_when=asyncio.FIRST_COMPLETED)
            self.counts["finished" if writing.done() else "cancelled"] += 1
            writing.cancel()
            hung_up.cancel()

    async def _write(self, body, writer):
        def send(data):
            event = f"data: {data if isinstance(data, str) else json.dumps(data)}\n\n".encode()
            writer.write(b"%x\r\n%s\r\n" % (len(event), event))

        def say(text, reason=None):
            content = {"delta": {"content": text}} if "messages" in body else {"text": text, "logprobs": None}
            choice = {"index": 0, **content, "finish_reason": reason}
            send(
                {"id": "cmpl-1", "object": "chunk", "created": 1, "model": body["model"], "choices": [choice]}
            )

        def fault(count):
            hit = count >= self.script.after and body["model"].startswith(self.script.only)
            return self.script.fault if hit else None

        if "messages" in body:
            send({"choices": [{"delta": {"role": "assistant", "content": None}}]})
        while self.counts["writing"] >= self.script.slots:
            await asyncio.sleep(0.01)
        words, failure = re.findall(r"\s*\S+", self.script.reply), None
        with self._counting("writing"):
            for count, word in enumerate(words[: body["max_tokens"]]):
                await asyncio.sleep(self.script.pace)
                with self._counting("paused"):
                    while fault(count) in ("pause", "stall"):
                        await asyncio.sleep(0.02)
                if failure := fault(count):
                    break
                say(word.replace("{now}", str(time.time_ns())))
        if failure == "cut":
            return
        if failure in ("error", "garbled"):
            send(_error(body) if failure == "error" else "<html>")
        elif failure != "unfinished":
            say("", failure or ("length" if len(words) > body["max_tokens"] else "stop"))
        send("[DONE]")
        writer.write(b"0\r\n\r\n")


def _head(status, headers):
    return f"HTTP/1.1 {status} -\r\nconnection: close\r\n{headers}\r\n\r\n".encode()


def _error(body):
    return {"error": {"message": f"Quoting the request: {body}"}}


async def _eof(reader):
    with suppress(ConnectionError):
        await reader.read()


@cache
def small_tokenizer():
    return ChatTokenizer(fetch(SMALL_MODEL, SMALL_FILES))


@contextmanager
def serving_models(port=0, **options):
    """A running ModelServer. Leaving the block cuts its streams."""
    server, ready = ModelServer(**options), threading.Event()
    thread = threading.Thread(target=asyncio.run, args=(server.serve(port, ready.set),), daemon=True)
    thread.start()
    assert ready.wait(30)
    try:
        yield server
    finally:
        server.loop.call_soon_threadsafe(server.stopping.set)
        thread.join()


def steer(url, **script):
    """Change the script of a server in any process. Returns its counts and its adapters' names."""
    connection = HTTPConnection(url.removeprefix("http://"), timeout=30)
    try:
        connection.request("POST", "/script", json.dumps(script))
        return json.load(connection.getresponse())
    finally:
        connection.close()


def state(url):
    return steer(url)


def environment(url, bundle=None):
    return {"COMVAS_ENGINE_URL": url, "COMVAS_MODEL": SMALL_MODEL, "COMVAS_BUNDLE": str(bundle or "")}


def write_adapter(folder, seed=0, rank=8, prefix="base_model.model.model", **config):
    """A random adapter that fits the small model, and is strong enough to change its answers."""
    folder.mkdir(parents=True, exist_ok=True)
    settings = {"peft_type": "LORA", "r": rank, "lora_alpha": rank, "target_modules": ["o_proj"]}
    settings["layers_to_transform"] = list(range(24, 30))
    (folder / "adapter_config.json").write_text(json.dumps(settings | config))
    random, tensors = np.random.default_rng(seed), {}
    for layer in range(24, 30):
        name = f"{prefix}.layers.{layer}.self_attn.o_proj"
        tensors[f"{name}.lora_A.weight"] = random.normal(0, 0.3 / rank**0.5, (rank, 576)).astype("f")
        tensors[f"{name}.lora_B.weight"] = random.normal(0, 0.3, (576, rank)).astype("f")
    save_file(tensors, folder / "adapter_model.safetensors")
    return folder


def write_bundle(folder, voices=TRAINABLE_VOICES, seed=0, revision=None):
    for number, voice in enumerate(voices):
        write_adapter(folder / voice, seed + number)
    write_manifest(folder, SMALL_MODEL, revision, voices, {})
    return folder


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--kind", choices=["vllm", "chat"], default="vllm")
    parser.add_argument("--model", default=SMALL_MODEL)
    parser.add_argument("--bundle", type=Path)
    parser.add_argument("--reply", default=REPLY)
    parser.add_argument("--pace", type=float, default=0.0)
    given = parser.parse_args()
    one = ModelServer(given.kind, given.model, given.bundle, script=Script(given.reply, given.pace))
    if given.kind == "vllm":
        small_tokenizer()  # Not in the middle of the first check.
    with suppress(KeyboardInterrupt):
        asyncio.run(one.serve(given.port, lambda: print(one.url, flush=True)))
