"""Times a real consultation through the council, and notes the work that it took."""

import time
from dataclasses import dataclass

from inference.chat import ChatTokenizer
from inference.council import Council
from inference.engine import Request
from inference.errors import ModelUnavailable
from inference.events import AGGREGATE, VOICES, Finished, Wrote
from inference.profile import Profile
from inference.prompts import heard_foundations
from training.bench.job import Job, Timing, exactly

PROFILE = Profile({"care": 5, "fairness": 3, "loyalty": 1})


@dataclass(frozen=True)
class Consulted:
    question: str
    first_word_seconds: float
    timing: Timing
    answers: dict[str, str]


def consult(council: Council, question: str) -> Consulted:
    start, seen, answers = time.perf_counter(), dict[str, float](), {}
    for event in council.consult(question, PROFILE, seed=0):
        if isinstance(event, Wrote | Finished):
            seen.setdefault("word", time.perf_counter() - start)
        if isinstance(event, Finished):
            seen[event.voice] = time.perf_counter() - start
            if event.text:
                answers[event.voice] = event.text
    return Consulted(question, seen["word"], Timing(seen[AGGREGATE], time.perf_counter() - start), answers)


def job_of(done: Consulted, council: Council, tokenizer: ChatTokenizer) -> Job:
    """An answer that was withheld or failed is left out, which only favours the peer."""
    if AGGREGATE not in done.answers:
        raise ModelUnavailable("The model gave no primary answer, so there is no job to give the peer.")

    posed = council.posed(done.question)

    def replay(voice: str) -> Request:
        request = council.speaker(voice).draft(posed, PROFILE, done.answers, 0).request
        written = tokenizer.encode_text(done.answers[voice].removeprefix(request.prompt.opening))
        return exactly(request, len(written) + 1)  # One more token shows that the answer has ended.

    requests = {voice: replay(voice) for voice in VOICES if voice in done.answers}
    primary = requests.pop(AGGREGATE)
    heard = [requests.pop(voice) for voice in heard_foundations(PROFILE) if voice in requests]
    return Job(heard, primary, list(requests.values()))
