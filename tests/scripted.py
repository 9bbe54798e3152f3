"""An engine and a guard that follow a script, behind the real interfaces."""

import re
import threading
import time
from contextlib import contextmanager

from inference.council import Council
from inference.engine import Crowded, Output

REPLY = "Honesty matters most here. Tell them the truth today."


class ScriptedEngine:
    """`reply(request)` gives the text, or an exception to fail with. Words come `pace` seconds apart.

    While `gate` is cleared, every request pauses after `words_before_gate` words.
    """

    model = "scripted"

    def __init__(self, reply=lambda request: REPLY, pace=0.0, words_before_gate=2):
        self.reply = reply
        self.pace = pace
        self.words_before_gate = words_before_gate
        self.gate = threading.Event()
        self.gate.set()
        self.requests = []
        self.running = set()

    def submit(self, requests, outputs):
        self.requests += requests
        self.running.update(requests)
        for request in requests:
            threading.Thread(target=self._write, args=(request, outputs), daemon=True).start()

    def require_fit(self, request):
        pass

    def cancel(self, request):
        self.running.discard(request)

    @contextmanager
    def serving(self, adapter):
        yield "personal-scripted"

    def check(self):
        pass

    def close(self):
        self.running.clear()

    def _write(self, request, outputs):
        reply = self.reply(request)
        failed = isinstance(reply, Exception)
        for count, word in enumerate([] if failed else re.findall(r"\s*\S+", reply)):
            while count >= self.words_before_gate and request in self.running and not self.gate.wait(0.01):
                pass
            time.sleep(self.pace)
            if request not in self.running:
                return
            outputs.put(Output(request, word))
        self.running.discard(request)
        outputs.put(Output(request, str(reply), "error") if failed else Output(request, "", "stop"))


class CrowdedEngine(ScriptedEngine, Crowded):
    pass


class ScriptedGuard:
    """Flags every question as `kind`, and objects to text that holds the given phrases."""

    def __init__(self, kind=None, harmful="poison", dismissive="wait and see"):
        self.kind = kind
        self.harmful = harmful
        self.dismissive = dismissive

    def classify(self, *thread):
        return self.kind

    def advises_harm(self, sentence):
        return self.harmful in sentence.lower()

    def plays_down(self, answer):
        return self.dismissive in answer.lower()


def scripted_council(engine=None, guard=None, bundle=None):
    return Council(engine or ScriptedEngine(), bundle, guard or ScriptedGuard())
