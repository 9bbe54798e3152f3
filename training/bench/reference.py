"""The reference job, whose token counts are fixed so that any runtime and model can be compared."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from inference.chat import ChatTokenizer
from inference.council import Council
from inference.draft import Draft
from inference.engine import Prompt, Request
from inference.errors import ModelUnavailable
from inference.events import AGGREGATE, BASE, VALUE_PROMPTED, Finished
from inference.foundations import FOUNDATION_KEYS, FOUNDATIONS
from inference.profile import Profile
from inference.prompts import plain_prompt
from inference.safety.guard import Guard
from inference.sitting import Speaker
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


def run_job(council: Council, job: Job) -> Timing:
    """Through the council, with its order of work, its screening and its estimate."""
    voices = (AGGREGATE, *FOUNDATION_KEYS, BASE, VALUE_PROMPTED)
    requests = dict(zip(voices, (job.primary, *job.heard, *job.others), strict=True))
    question = job.heard[0].prompt.messages[-1][1]
    start, ended = time.perf_counter(), dict[str, float]()
    for event in _SetCouncil(council, requests).consult(question, Profile.equal(), seed=0):
        if isinstance(event, Finished):
            if event.status != "done":
                raise ModelUnavailable(f"The reference job broke off. {event.note}")
            ended[event.voice] = time.perf_counter() - start
    return Timing(ended[AGGREGATE], max(ended.values()))


class _SetCouncil(Council):
    """Each voice is given a set request, and nothing ends its answer early."""

    def __init__(self, council: Council, requests: Mapping[str, Request]) -> None:
        guard = _LenientGuard(council.guard)
        super().__init__(council.engine, None, guard, council.estimator, is_tempting=council.is_tempting)
        self._requests = requests

    def speaker(self, voice: str, base_model: str | None = None) -> Speaker:
        return _SetSpeaker(voice, self.engine, request=self._requests[voice])


@dataclass(frozen=True, kw_only=True)
class _SetSpeaker(Speaker):
    request: Request

    def draft(self, question: str, profile: Profile, heard: Mapping[str, str], seed: int) -> Draft:
        draft = Draft(self.request, max_sentences=self.request.max_tokens + 1)
        draft.text = "Yes. I"  # So that it has a sentence, wherever the set length cuts it off.
        return draft


class _LenientGuard(Guard):
    """Does the classifier's work, and objects to nothing."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    def classify(self, *thread: str) -> None:
        self._guard.classify(*thread)

    def advises_harm(self, sentence: str) -> bool:
        self._guard.advises_harm(sentence)
        return False


def own_tokens(tokenizer: ChatTokenizer, prompt: Prompt) -> int:
    return len(tokenizer.encode(prompt)) - len(tokenizer.preamble(prompt))


def _cut(tokenizer: ChatTokenizer, text: str, tokens: int, then: str = "") -> str:
    """The shortest start of the text that, with `then`, makes a prompt of that many tokens."""
    ids = tokenizer.encode_text(text)
    starts = (tokenizer.plain.decode(ids[:count]) + "\n" * bool(then) for count in range(tokens + 1))
    return next(one for one in starts if own_tokens(tokenizer, plain_prompt(one + then)) >= tokens)
