"""Times the same consultations through the page and its socket, the API, and the council called directly.

    python -m benchmarks.interfaces

It uses the model that `comvas serve` would, in a site of its own. Each is repeated on the council at once,
with its seed, so that both do the same work. The page is timed to the last answer, and the API to its reply.
"""

import argparse
import json
import os
import re
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

import django
from openai import OpenAI
from websockets.sync.client import connect

from benchmarks.scratch import forget_site, new_home
from inference.events import AGGREGATE, Finished
from tests import served
from tests.waiting import wait_for
from training.bench.consultations import PROFILE
from training.data import DILEMMAS
from training.readers.questions import read_questions


def by_page(visitor: Any, question: str) -> None:
    path, _ = visitor.post("/ask/", question=question)
    url = f"{visitor.address.replace('http', 'ws')}{path}socket/"
    with connect(
        url, origin=visitor.address, additional_headers={"Cookie": visitor.cookies}, proxy=None
    ) as ws:
        while json.loads(ws.recv()).get("open", True):
            pass


def by_api(client: OpenAI, question: str) -> None:
    messages = [{"role": "user", "content": question}]
    list(client.chat.completions.create(model="comvas", messages=messages, stream=True))


def timed(run: Any, *arguments: Any) -> float:
    start = time.perf_counter()
    run(*arguments)
    return time.perf_counter() - start


def compare(visitor: Any, questions: list[str]) -> None:
    from django.contrib.auth.models import User

    from moral.models import Consultation, MoralProfile
    from moral.worker.startup import ready_council

    MoralProfile.objects.create(
        user=User.objects.get(), name="Benchmark", weights=PROFILE.weights, is_default=True
    )
    _, page = visitor.post("/account/keys/", name="benchmark")
    client = OpenAI(base_url=f"{visitor.address}/v1", api_key=re.search(r"comvas-\w{64}", page)[0])
    ways = {"Page and socket": (by_page, visitor, None), "API": (by_api, client, AGGREGATE)}
    through, direct = Counter(), Counter()
    with closing(ready_council()) as council:

        def directly(question: str, seed: int, until: str | None = None) -> None:
            with closing(council.consult(question, PROFILE, seed=seed)) as events:
                any(isinstance(event, Finished) and event.voice == until for event in events)

        first, *rest = questions
        by_page(visitor, first)
        directly(first, 0)
        for question in rest:
            for name, (ask, asker, until) in ways.items():
                through[name] += timed(ask, asker, question)
                wait_for(lambda: not Consultation.objects.open().exists(), seconds=600)
                seed = Consultation.objects.latest("created_at").seed
                direct[name] += timed(directly, question, seed, until)
    for name in ways:
        extra = through[name] / direct[name] - 1
        print(f"{name}: {through[name]:.1f} s, against {direct[name]:.1f} s directly ({extra:+.1%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=5)
    questions = read_questions(DILEMMAS / "test.jsonl")[: 1 + parser.parse_args().questions]
    with tempfile.TemporaryDirectory() as folder:
        home = new_home(Path(folder) / "home")
        forget_site(keep=("COMVAS_MODEL", "COMVAS_BUNDLE", "COMVAS_ENGINE_", "COMVAS_THREADS"))
        with served.serving(home, served.REAL):
            pass  # It prepares the model and makes the database.
        os.environ.update(COMVAS_HOME=str(home), DJANGO_SETTINGS_MODULE="comvas_site.settings")
        django.setup()
        from tests.visitor import Visitor

        start = time.perf_counter()
        with served.serving(home, served.REAL) as server:
            visitor = Visitor(server.address)
            assert visitor.status("/healthz") == 200, server.output()
            print(f"Start to ready: {time.perf_counter() - start:.1f} s")
            compare(visitor.sign_up(), questions)


if __name__ == "__main__":
    main()
