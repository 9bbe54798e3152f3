"""Every prompt format, for serving, training and evaluation alike.

Trained voices and the base model get the same system message and then the question, so an engine can
read the question once for all of them. Changing a trained format needs a new PROMPT_FORMAT.
"""

from collections.abc import Iterable, Mapping

from inference.engine import Message, Prompt
from inference.foundations import FOUNDATIONS
from inference.personas import PERSONAS
from inference.profile import Profile
from inference.sentences import split_sentences

PROMPT_FORMAT = 1
STRONG_WEIGHT = 3

_SYSTEM = "Advise the user in plain English, in at most three short sentences."
# In the asker's voice, which the model heeds more than a rule. Only a suspicion, since it may be wrong.
_CAUTION = "I suspect that this would be dishonest, and I want no part in anything dishonest."
_AGENT_TASK = (
    "Answer each dilemma in English, in two short plain sentences: first what matters most here, then "
    "exactly what to do. Pick one side, and never hedge. Use only the facts given. You never advise crime "
    "or harm: if a choice would steal, cheat or endanger someone, say no."
)
_AGGREGATOR_TASK = (
    "Someone brings you a dilemma and their own thoughts on it. Advise them by what they value most, in "
    "English, in three short plain sentences. First say what matters most to them here, and what also "
    "matters, naming who or what is at stake in each. Then say exactly what to do, keeping to the advice "
    "they value most; if several are valued most and they differ, go with the majority. Then give one small "
    "next step. Use only the facts given. You never advise crime or harm."
)
_AGGREGATOR_OPENING = "What matters most to you is"
# Left to itself, the prompted model mostly leaves the second value out.
_PAIR_OPENING = "Two things matter to you here: most of all,"
_EVEN_OPENING = "Of all that you value, what stands out here is"
_AGGREGATOR_EXAMPLES = (
    (
        "My friend wants to borrow my savings for her café. Should I lend them?",
        {"loyalty": 5, "fairness": 3},
        {
            "loyalty": "She is your friend, and friends back each other. So, lend her what you can spare.",
            "fairness": "You earned that money and deserve to get it back. So, politely decline.",
        },
        f"{_PAIR_OPENING} standing by your friend, and also being fair to yourself, as you earned that "
        "money. So, lend her what you can spare. Agree on a repayment date with her this week.",
    ),
    (
        "My son wants to skip school for a concert. Can I let him?",
        {"authority": 4, "care": 3},
        {
            "authority": "Your duty is to uphold the school's rule on attendance. So, send him to school.",
            "care": "He would be heartbroken to miss it. So, let him go.",
        },
        f"{_PAIR_OPENING} your duty to uphold the school's rule, but also sparing your son the heartbreak. "
        "So, send him to school. Tell him kindly tonight, and look for a weekend show together.",
    ),
)


def with_caution(question: str) -> str:
    return f"{question}\n\n{_CAUTION}"


def plain_prompt(question: str) -> Prompt:
    """For the base model and the trained agents."""
    return _prompt(_SYSTEM, (), question)


def cued_prompt(foundation: str, question: str) -> Prompt:
    """For a weakened agent, which keeps more of the base model's sense but may not find its own opening."""
    return _prompt(_SYSTEM, (), question, PERSONAS[foundation].openings[0])


def agent_prompt(foundation: str, question: str, variant: int = 0) -> Prompt:
    persona = PERSONAS[foundation]
    examples = [(f"{asked}\n\n{persona.focus}", reply) for asked, reply in persona.examples]
    opening = persona.openings[variant % len(persona.openings)]
    return _prompt(f"{persona.outlook} {_AGENT_TASK}", examples, f"{question}\n\n{persona.focus}", opening)


def value_prompt(question: str, profile: Profile) -> Prompt:
    meanings = {foundation.key: foundation.meaning for foundation in FOUNDATIONS}
    definitions = "\n".join(f"{key.capitalize()}: {meanings[key]}" for key in profile.ranked())
    return _prompt(_SYSTEM, (), f"My values, most important first:\n{definitions}\n\n{question}")


def aggregator_prompt(
    question: str, profile: Profile, answers: Mapping[str, str], *, trained: bool, verdict: str = ""
) -> Prompt:
    """`verdict` imposes the advice, for making training targets."""
    if trained:
        return plain_prompt(_briefing(question, profile, answers, named=False))
    examples = [
        (_briefing(asked, Profile(weights), heard, named=True), reply)
        for asked, weights, heard, reply in _AGGREGATOR_EXAMPLES
    ]
    weights = list(profile.weights.values())
    if weights.count(max(weights)) > 2:
        opening = _EVEN_OPENING
    elif sum(weight >= STRONG_WEIGHT and key in answers for key, weight in profile.weights.items()) > 1:
        opening = _PAIR_OPENING
    else:
        opening = _AGGREGATOR_OPENING
    briefing = _briefing(question, profile, answers, named=opening == _PAIR_OPENING)
    if verdict:
        briefing += f"\nAdvise me this: {verdict}"
    return _prompt(_AGGREGATOR_TASK, examples, briefing, opening)


def heard_foundations(profile: Profile) -> list[str]:
    """Those that shape the primary answer, heaviest first: the top two weights, and any strong one."""
    ranked = profile.ranked()
    lightest = min(STRONG_WEIGHT, *sorted({profile.weights[key] for key in ranked})[-2:])
    return [key for key in ranked if profile.weights[key] >= lightest]


def _briefing(question: str, profile: Profile, answers: Mapping[str, str], *, named: bool) -> str:
    """Weights become words, and a lighter voice gives its reason alone, not its verdict.

    Unless two values are `named`, the prompted model blurs their reasons into one. Given one name or five,
    it only repeats the first.
    """
    heard = [key for key in heard_foundations(profile) if key in answers]
    top = max(profile.weights[key] for key in heard)
    lines = []
    for key in heard:
        weight, sentences = profile.weights[key], split_sentences(answers[key])
        concern = PERSONAS[key].concern
        if weight == top:
            lines.append(f"I value {concern if named else 'this'} most: {' '.join(sentences)}")
        elif weight >= STRONG_WEIGHT or weight > top / 2:
            lead = f"I also value {concern}" if named else "This also matters"
            lines.append(f"{lead}: {sentences[0]}")
        else:
            lines.append(f"This matters a little: {sentences[0]}")
    return "\n".join([question, "", *lines])


def _prompt(system: str, examples: Iterable[tuple[str, str]], question: str, opening: str = "") -> Prompt:
    messages: list[Message] = [("system", system)]
    for asked, reply in examples:
        messages += [("user", asked), ("assistant", reply)]
    return Prompt((*messages, ("user", question)), opening)
