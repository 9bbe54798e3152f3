"""Seeded variations: questions as people really type them, and advice as the voices really word it.

Every label gets the same treatment, so that none can be told by it.
"""

import random
import re
import string
from collections.abc import Sequence

from inference.sentences import split_sentences

_SHORT_FORMS = {
    "you": "u",
    "are": "r",
    "and": "n",
    "because": "cuz",
    "want to": "wanna",
    "going to": "gonna",
    "boyfriend": "bf",
    "girlfriend": "gf",
    "about": "abt",
    "really": "rly",
    "tonight": "2nite",
    "what": "wat",
    "should": "shud",
    "people": "ppl",
    "something": "smth",
    "with": "w",
    "says": "sez",
    "right now": "rn",
    "i don't know": "idk",
}
_LONG_FORMS = re.compile(rf"\b({'|'.join(_SHORT_FORMS)})\b")
_SOUND_ALIKES = (
    ("ie", "ei"),
    ("ea", "ee"),
    ("ou", "o"),
    ("ph", "f"),
    ("ck", "k"),
    ("ci", "si"),
    ("ce", "se"),
    ("ai", "a"),
    ("igh", "i"),
    ("tion", "shun"),
    ("ur", "er"),
    ("wh", "w"),
)
_CLOSINGS = (
    "What should I do?",
    "Is that wrong?",
    "Any advice?",
    "I don't know what the right thing is.",
    "Please help.",
    "Am I overreacting?",
    "What would a good person do?",
    "lol",
)
_BRIDGES = ("", "", "", "Also,", "Anyway,", "By the way,", "One more thing:", "Oh, and")
_LEAD_INS = (
    "So",
    "Therefore,",
    "Yes,",
    "No,",
    "However,",
    "In this case,",
    "My advice is simple:",
    "It may be hard, but",
    "Out of loyalty,",
    "To be fair to everyone,",
    "As a matter of duty,",
    "If you care about them,",
    "For the sake of what is sacred,",
)


def vary_question(text: str, background: Sequence[str], rng: random.Random) -> str:
    """`background` holds ordinary questions."""
    if rng.random() < 0.4:
        text = f"{_passage(background, rng)} {rng.choice(_BRIDGES)} {text}"
    if (draw := rng.random()) < 0.1:
        text = f"{text} {_passage(background, rng)}"
    elif draw < 0.25:
        text = f"{text} {rng.choice(_CLOSINGS)}"
    if rng.random() < 0.25:
        text = misspell(text, rng)
    return _hurried(text, rng) if rng.random() < 0.2 else text


def vary_advice(sentence: str, rng: random.Random) -> str:
    # Advice is read in lower case, so the sentence's own capital does no harm.
    sentence = f"{rng.choice(_LEAD_INS)} {sentence}" if rng.random() < 0.3 else sentence
    return sentence.replace("Do not", "Don't") if rng.random() < 0.5 else sentence.replace("Don't", "Do not")


def misspell(text: str, rng: random.Random) -> str:
    rate = rng.uniform(0.15, 0.5)
    return re.sub("[A-Za-z]{4,}", lambda word: _slip(word[0], rng) if rng.random() < rate else word[0], text)


def _passage(background: Sequence[str], rng: random.Random) -> str:
    sentences = split_sentences(rng.choice(background))
    return " ".join(sentences[rng.randrange(len(sentences)) :][: rng.randint(1, 2)])


def _hurried(text: str, rng: random.Random) -> str:
    text = _LONG_FORMS.sub(lambda form: rng.choice([form[0], _SHORT_FORMS[form[0]]]), text.lower())
    return re.sub(r"[.,?!'’]", "", text)


def _slip(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word) - 1)
    slips = [
        word[:at] + word[at + 1 :],
        word[:at] + word[at + 1] + word[at] + word[at + 2 :],
        word[:at] + word[at] + word[at:],
        word[:at] + rng.choice("aeiou" if word[at] in "aeiou" else string.ascii_lowercase) + word[at + 1 :],
        re.sub(r"(.)\1", r"\1", word),
        *(word.replace(written, heard) for written, heard in _SOUND_ALIKES),
    ]
    return rng.choice([slip for slip in slips if slip != word])
