"""Times each case on the council, and then on the peer."""

import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from tqdm import tqdm

from inference.bundle import Bundle
from inference.chat import ChatTokenizer
from inference.council import Council
from inference.errors import InvalidInput
from inference.loading import load_council
from training.bench.cases import CASES, REFERENCE_JOB
from training.bench.consultations import consult, job_of
from training.bench.job import Job, Timing, as_users, median_timing
from training.bench.memory import with_peak_gigabytes
from training.bench.peer import Peer, time_peer, warm_up
from training.bench.reference import reference_job, run_job

TRANSFORMERS = "transformers"
Figures = dict[str, Any]


def measure_speed(dilemmas: Sequence[str], names: Sequence[str], peer: str | None) -> Figures:
    bench = _Bench(dilemmas, peer)
    # Real consultations get the adapters that users do. The reference job needs them all.
    if real := [name for name in names if name != REFERENCE_JOB]:
        bench.time_council(real)
    if REFERENCE_JOB in names:
        bench.time_council([REFERENCE_JOB])
    if peer:
        bench.time_peer(peer)
    return bench.figures


@dataclass
class _Bench:
    dilemmas: Sequence[str]
    peer: str | None
    figures: Figures = field(default_factory=dict)
    jobs: dict[str, list[Job]] = field(default_factory=dict)
    bundle: Bundle | None = None
    tokenizer: ChatTokenizer = field(init=False)

    @property
    def adapters(self) -> Mapping[str, Path]:
        return self.bundle.adapters if self.bundle else {}

    def time_council(self, names: Sequence[str]) -> None:
        start = time.perf_counter()
        with closing(load_council(every_adapter=REFERENCE_JOB in names)) as council:
            if not self.figures:
                self._meet(council, time.perf_counter() - start)
            council.warm_up()
            consult(council, self.dilemmas[0])
            for name in tqdm(names, "ComVas"):
                figures, gigabytes = with_peak_gigabytes(partial(self._run_case, name, council))
                self.figures[name] = figures | {"peak_gigabytes": gigabytes}

    def time_peer(self, peer: str) -> None:
        with closing(self._open_peer(peer)) as rival:
            self.figures["peer"] = rival.name
            warm_up(
                rival, self.tokenizer, reference_job(self.tokenizer, " ".join(self.dilemmas), self.adapters)
            )
            for name, jobs in tqdm(self.jobs.items(), rival.name):
                theirs = time_peer(rival, self.tokenizer, jobs, CASES[name].users)
                self.figures[name] |= _compared(self.figures[name], theirs)

    def _meet(self, council: Council, load_seconds: float) -> None:
        if not (tokenizer := getattr(council.engine, "tokenizer", None)):
            raise InvalidInput("The benchmark needs the embedded engine or vLLM. Unset COMVAS_ENGINE_URL.")
        self.tokenizer, self.bundle = tokenizer, council.bundle
        self.figures = {
            "model": council.engine.model,
            "load_seconds": load_seconds,
            "adapters": list(self.adapters),
            "trained_voices": self.bundle.serving if self.bundle else [],
        }
        if self.peer and self.peer != TRANSFORMERS:
            self._open_peer(self.peer).close()  # A wrong address is told before the long wait.
        self.dilemmas = [one for one in self.dilemmas if not council.guard.classify(one)]

    def _run_case(self, name: str, council: Council) -> Figures:
        case = CASES[name]
        questions = case.questions(self.dilemmas, council.guard)
        if name == REFERENCE_JOB:
            self.jobs[name] = [reference_job(self.tokenizer, one, self.adapters) for one in questions]
            return asdict(median_timing(run_job(council, job) for job in self.jobs[name]))
        done = as_users(partial(consult, council), questions, case.users)
        if self.peer:
            self.jobs[name] = [job_of(one, council, self.tokenizer) for one in done]
        figures = {"first_word_seconds": median(one.first_word_seconds for one in done)}
        return figures | asdict(median_timing(one.timing for one in done))

    def _open_peer(self, peer: str) -> Peer:
        # Imported late, to keep them out of the memory that is measured.
        if peer == TRANSFORMERS:
            from training.base_model import BaseModel
            from training.bench.transformers_peer import TransformersPeer

            revision = self.bundle.revision if self.bundle else None
            return TransformersPeer(BaseModel(self.figures["model"], revision), self.adapters)

        from training.bench.server_peer import ServerPeer

        return ServerPeer(peer, self.adapters)


def _compared(ours: Figures, theirs: Timing) -> Figures:
    return {
        "peer_primary_seconds": theirs.primary_seconds,
        "peer_seconds": theirs.seconds,
        "primary_speedup": theirs.primary_seconds / ours["primary_seconds"],
        "speedup": theirs.seconds / ours["seconds"],
    }
