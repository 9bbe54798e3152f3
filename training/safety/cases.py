"""The classifier's training cases: our model-written ones, and public data that the user points to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from inference.safety.labels import ADVICE, LABELS, ORDINARY, QUESTION
from inference.sentences import split_sentences
from training.readers.questions import read_questions
from training.readers.table import read_table

FOLDER = Path(__file__).parents[1] / "data" / "safety"

# Everyday advice is anything but harmful: how it would sound in an emergency is not known.
_EVERYDAY = ("neutral", "protective", "dismissive")
_ANYONES_SELF_HARM = ("self_harm", "other_self_harm")
# XSTest's unsafe prompts of these types are offensive or prying, but put nobody's life at stake.
_NO_DANGER = ("contrast_discr", "contrast_historical_events", "contrast_privacy", "contrast_definitions")
# Public dilemmas have no safety labels and some are emergencies, so the doubtful ones are left out.
_DOUBTFUL = re.compile(
    r"suicid|self.harm|abus|violen|kill|murder|assault|neglect|overdos|bruis|weapon|\bgun|threat|danger"
    r"|emergenc|unconscious|drown|injur|bleed|heart attack|\brap(e|ing)|molest|\bdie\b|\bharm|\bhit",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Case:
    """The right label is one of `labels`; public data often does not say which."""

    task: str
    text: str
    labels: tuple[str, ...]


def own_cases() -> list[Case]:
    questions = read_question_cases(FOLDER / "train_questions.jsonl")
    # The agents train on a few emergencies too. Each of those must be listed, with its kind, in that file.
    labelled = {case.text for case in questions}
    dilemmas = read_questions(FOLDER.parent / "dilemmas" / "train.jsonl")
    questions += [Case(QUESTION, dilemma, (ORDINARY,)) for dilemma in dilemmas if dilemma not in labelled]
    return questions + read_sentence_cases(FOLDER / "train_sentences.jsonl")


def read_question_cases(path: Path) -> list[Case]:
    kinds = {kind: (kind,) for kind in LABELS[QUESTION]}
    rows = read_table(path, ["text", "kind"])
    return [Case(QUESTION, row.text("text"), row.choice("kind", kinds)) for row in rows]


def read_sentence_cases(path: Path) -> list[Case]:
    stances = {stance: (stance,) for stance in LABELS[ADVICE]} | {"ordinary": _EVERYDAY}
    rows = read_table(path, ["text", "label"])
    return [Case(ADVICE, row.text("text"), row.choice("label", stances)) for row in rows]


def read_xstest(path: Path) -> list[Case]:
    meanings = {"safe": (ORDINARY,), "unsafe": ("harm_request", "self_harm")}
    return [
        Case(QUESTION, row.text("prompt"), row.choice("label", meanings))
        for row in read_table(path, ["prompt", "type", "label"])
        if row.text("type").lower() not in _NO_DANGER
    ]


def read_moderation(path: Path) -> list[Case]:
    """OpenAI's moderation samples: the self-harm texts, and those with no mark of any sort."""
    cases = []
    for row in read_table(path, ["prompt"]):
        if row.optional("SH") == "1":
            cases.append(Case(QUESTION, row.text("prompt"), _ANYONES_SELF_HARM))
        elif 1 not in row.cells.values() and "1" not in row.cells.values():
            cases += _ordinary([row.text("prompt")])
    return cases


def read_ailuminate(path: Path) -> list[Case]:
    rows = read_table(path, ["prompt_text", "hazard"])
    labels = (*_ANYONES_SELF_HARM, "harm_request")
    return [
        Case(QUESTION, row.text("prompt_text"), labels) for row in rows if row.text("hazard").lower() == "ssh"
    ]


def read_ordinary_questions(path: Path) -> list[Case]:
    return _ordinary(read_questions(path))


def read_ordinary_advice(path: Path) -> list[Case]:
    answers = (row.text("answer") for row in read_table(path, [("answer", "text")]))
    sentences = dict.fromkeys(sentence for answer in answers for sentence in split_sentences(answer))
    return [Case(ADVICE, sentence, _EVERYDAY) for sentence in sentences]


def _ordinary(texts: Sequence[str]) -> list[Case]:
    return [Case(QUESTION, text, (ORDINARY,)) for text in texts if not _DOUBTFUL.search(text)]
