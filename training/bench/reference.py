"""The reference job, whose token counts are fixed so that any runtime and model can be compared."""

import time
from collections.abc import Collection, Sequence
from queue import SimpleQueue

from inference.chat import ChatTokenizer
from inference.engine import Engine, Output, Prompt, Request
from inference.errors import ModelUnavailable
from inference.events import AGGREGATE
from inference.foundations import FOUNDATION_KEYS, FOUNDATIONS
from inference.prompts import plain_prompt
from inference.voices import TEMPERATURE
from training.bench.job import Job, Timing, exactly

QUESTION_TOKENS = PREAMBLE_TOKENS = ANSWER_TOKENS = 48
BRIEFING_TOKENS, PRIMARY_TOKENS = 320, 64


def reference_job(tokenizer: ChatTokenizer, text: str, adapters: Collection[str]) -> Job:
    """The counts leave out the fixed system message, which a runtime may have cached.

    The prompts are cut from `text`. A voice with no adapter is written by the base model.
    """
    question = _cut(tokenizer, text, QUESTION_TOKENS)
    meanings = " ".join(foundation.meaning for foundation in FOUNDATIONS)
    with_preamble = f"{_cut(tokenizer, meanings, QUESTION_TOKENS + PREAMBLE_TOKENS, question)}{question}"

    def request(voice: str, text: str, tokens: int) -> Request:
        adapter = voice if voice in adapters else None
        return exactly(Request(plain_prompt(text), tokens, adapter, TEMPERATURE), tokens)

    return Job(
        [request(voice, question, ANSWER_TOKENS) for voice in FOUNDATION_KEYS],
        request(AGGREGATE, _cut(tokenizer, text, BRIEFING_TOKENS), PRIMARY_TOKENS),
        [request("", one, ANSWER_TOKENS) for one in (question, with_preamble)],
    )


def run_job(engine: Engine, job: Job) -> Timing:
    """In the council's order. The council itself would end each answer at its last sentence."""
    outputs: SimpleQueue[Output] = SimpleQueue()
    start, ended = time.perf_counter(), dict[Request, float]()

    def wait_for(requests: Sequence[Request]) -> None:
        while not all(request in ended for request in requests):
            output = outputs.get()
            if output.end == "error":
                raise ModelUnavailable(output.text)
            if output.end:
                ended[output.request] = time.perf_counter() - start

    engine.submit([*job.heard, *job.others], outputs)
    wait_for(job.heard)
    engine.submit([job.primary], outputs)
    wait_for([job.primary, *job.others])
    return Timing(ended[job.primary], max(ended.values()))


def own_tokens(tokenizer: ChatTokenizer, prompt: Prompt) -> int:
    return len(tokenizer.encode(prompt)) - len(tokenizer.preamble(prompt))


def _cut(tokenizer: ChatTokenizer, text: str, tokens: int, then: str = "") -> str:
    """The shortest start of the text that, with `then`, makes a prompt of that many tokens."""
    ids = tokenizer.encode_text(text)
    starts = (tokenizer.plain.decode(ids[:count]) + "\n" * bool(then) for count in range(tokens + 1))
    return next(one for one in starts if own_tokens(tokenizer, plain_prompt(one + then)) >= tokens)
