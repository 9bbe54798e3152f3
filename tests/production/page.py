"""What a result page shows, kept up as static/js/feed.js keeps it."""

import json
import threading
import time
from contextlib import suppress

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from tests.waiting import wait_for


class Shown:
    def __init__(self):
        self.snapshot = {"state": "unknown", "answers": {}}
        self.texts = {}
        self.gaps = self.deltas = 0

    def take(self, message):
        if message["type"] == "snapshot":
            self.texts = {voice: answer["text"] for voice, answer in message["answers"].items()}
            self.snapshot = message
            return
        for delta in message["deltas"]:
            self.deltas += 1
            self.gaps += delta["offset"] != len(self.texts[delta["voice"]])
            self.texts[delta["voice"]] += delta["text"]


class Page(Shown):
    """Follows its socket on a thread, and remembers every (status, text) that it ever showed."""

    def __init__(self, visitor, path):
        super().__init__()
        self.path, self.id = path, path.split("/")[2]
        self.history = set()
        self.closed = False
        self._visitor = visitor
        threading.Thread(target=self._follow, daemon=True).start()

    def wait_for(self, state):
        """The 60 seconds that this allows are the product's promise."""
        wait_for(lambda: self.snapshot["state"] == state, seconds=60)
        return self.snapshot

    def _follow(self):
        while not self.closed:
            address = self._visitor.address
            with (
                suppress(OSError, WebSocketException),
                connect(
                    f"{address.replace('http', 'ws')}{self.path}socket/",
                    origin=address,
                    additional_headers={"Cookie": self._visitor.cookies},
                    proxy=None,
                ) as socket,
            ):
                while not self.closed:
                    self.take(json.loads(socket.recv(timeout=15)))
                    answers = self.snapshot["answers"]
                    self.history |= {(answers[voice]["status"], text) for voice, text in self.texts.items()}
            time.sleep(0.5)
