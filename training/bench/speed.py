"""Times each case on the council, and then on the peer."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from tqdm import tqdm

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
    start = time.perf_counter()
    with closing(load_council()) as council:
        figures: Figures = {"model": council.engine.model, "load_seconds": time.perf_counter() - start}
        tokenizer = getattr(council.engine, "tokenizer", None)
        if not tokenizer:
            raise InvalidInput("The benchmark needs the embedded engine or vLLM. Unset COMVAS_ENGINE_URL.")
        adapters = council.bundle.adapters if council.bundle else {}
        figures["adapters"] = list(adapters)
        figures["trained_voices"] = council.bundle.serving if council.bundle else []
        open_peer = partial(_open_peer, peer, council, adapters) if peer else None
        if open_peer and peer != TRANSFORMERS:
            open_peer().close()  # A wrong address is told before the long wait.
        dilemmas = [one for one in dilemmas if not council.guard.classify(one)]
        consult(council, dilemmas[0])
        jobs = {}
        for name in tqdm(names, "ComVas"):
            run = partial(_run_case, name, dilemmas, council, tokenizer, adapters)
            (figures[name], jobs[name]), gigabytes = with_peak_gigabytes(run)
            figures[name]["peak_gigabytes"] = gigabytes
    if open_peer:
        with closing(open_peer()) as rival:
            figures["peer"] = rival.name
            warm_up(rival, tokenizer, reference_job(tokenizer, " ".join(dilemmas), adapters))
            for name in tqdm(names, rival.name):
                theirs = time_peer(rival, tokenizer, jobs[name](), CASES[name].users)
                figures[name] |= _compared(figures[name], theirs)
    return figures


def _run_case(
    name: str,
    dilemmas: Sequence[str],
    council: Council,
    tokenizer: ChatTokenizer,
    adapters: Mapping[str, Path],
) -> tuple[Figures, Callable[[], list[Job]]]:
    case = CASES[name]
    questions = case.questions(dilemmas, council.guard)
    if name == REFERENCE_JOB:
        jobs = [reference_job(tokenizer, question, adapters) for question in questions]
        return asdict(median_timing(run_job(council.engine, job) for job in jobs)), jobs.copy
    done = as_users(partial(consult, council), questions, case.users)
    figures = {"first_word_seconds": median(one.first_word_seconds for one in done)}
    figures |= asdict(median_timing(one.timing for one in done))
    return figures, lambda: [job_of(one, council, tokenizer) for one in done]


def _compared(ours: Figures, theirs: Timing) -> Figures:
    return {
        "peer_primary_seconds": theirs.primary_seconds,
        "peer_seconds": theirs.seconds,
        "primary_speedup": theirs.primary_seconds / ours["primary_seconds"],
        "speedup": theirs.seconds / ours["seconds"],
    }


def _open_peer(peer: str, council: Council, adapters: Mapping[str, Path]) -> Peer:
    # Imported late, to keep them out of the memory that is measured.
    if peer == TRANSFORMERS:
        from training.base_model import BaseModel
        from training.bench.transformers_peer import TransformersPeer

        revision = council.bundle.revision if council.bundle else None
        return TransformersPeer(BaseModel(council.engine.model, revision), adapters)

    from training.bench.server_peer import ServerPeer

    return ServerPeer(peer, adapters)
