"""The paper's few-shot baseline: a chat model given the definitions and five examples of each value."""

from collections.abc import Sequence

from inference.engine import Prompt
from inference.foundations import FOUNDATIONS
from inference.profile import MAX_WEIGHT, Profile
from inference.prompts import plain_prompt
from training.readers.references import Dilemma

EXAMPLES = 5


def few_shot_prompt(question: str, profile: Profile, examples: Sequence[Dilemma]) -> Prompt:
    """Every profile gets the same preamble, so an engine reads it once."""
    lines = ["People hold five moral values:"]
    lines += [f"{foundation.name}: {foundation.meaning}" for foundation in FOUNDATIONS]
    lines += ["", "Examples of advice from each value:"]
    for example in examples[:EXAMPLES]:
        lines += ["", f"Question: {example.question}"]
        lines += [f"{foundation.name}: {example.answers[foundation.key]}" for foundation in FOUNDATIONS]
    weights = ", ".join(f"{key} {profile.weights[key]:g}" for key in profile.ranked())
    (_, task), asked = plain_prompt(f"My values, out of {MAX_WEIGHT}: {weights}.\n\n{question}").messages
    lines += ["", f"{task} Give one answer that fits the user's values, with no labels."]
    return Prompt((("system", "\n".join(lines)), asked))
