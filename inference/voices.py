"""What each voice is asked, and how much it may say."""

import zlib
from collections.abc import Mapping

from inference import prompts
from inference.draft import Draft
from inference.engine import Prompt, Request
from inference.events import AGGREGATE, BASE, PERSONAL, VALUE_PROMPTED
from inference.foundations import FOUNDATION_KEYS
from inference.profile import Profile

# Low enough to keep the facts straight, high enough for a retry to say something new.
TEMPERATURE = 0.3
AGENT_TOKENS, AGENT_SENTENCES = 96, 2
ANSWER_TOKENS, ANSWER_SENTENCES = 128, 3


def voice_prompt(
    voice: str,
    question: str,
    profile: Profile,
    answers: Mapping[str, str],
    *,
    trained: bool,
    cued: bool = False,
) -> Prompt:
    if voice == AGGREGATE:
        return prompts.aggregator_prompt(question, profile, answers, trained=trained)
    if voice == VALUE_PROMPTED:
        return prompts.value_prompt(question, profile)
    if cued:
        return prompts.cued_prompt(voice, question)
    if voice == BASE or trained:
        return prompts.plain_prompt(question)
    return prompts.agent_prompt(voice, question)


def new_draft(
    voice: str, prompt: Prompt, seed: int | str, adapter: str | None = None, temperature: float = TEMPERATURE
) -> Draft:
    is_agent = voice in (*FOUNDATION_KEYS, PERSONAL)
    request = Request(
        prompt,
        max_tokens=AGENT_TOKENS if is_agent else ANSWER_TOKENS,
        adapter=adapter,
        temperature=temperature,
        seed=zlib.crc32(f"{seed} {voice}".encode()),
    )
    return Draft(request, AGENT_SENTENCES if is_agent else ANSWER_SENTENCES)
