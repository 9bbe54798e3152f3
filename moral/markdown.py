"""A conversation's record as Markdown, in which users' and models' words stay plain text."""

import re
from collections.abc import Iterator

from inference.events import AGGREGATE
from moral.export import Record
from moral.models import Answer, Rating
from moral.voices import BADGES, NOTICE, TITLES, as_weights, in_words, source_label

# Marks that act anywhere, those that make a bare address a link, and those that act at a line's start.
_ACTIVE = re.compile(r"[\\`*_\[\]<>&~|$#@]|:(?=//)|(?<=www)\.|^[-+=]", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])")


def plain(text: str) -> str:
    lines = (_ACTIVE.sub(r"\\\g<0>", line.strip()) for line in text.strip().splitlines())
    return "  \n".join(_LIST_NUMBER.sub(r"\1\\\2", line) for line in lines)


def conversation_markdown(record: Record) -> str:
    records = [*record["thread"], record, *record["follow_ups"]]
    numbers = {one["id"]: number for number, one in enumerate(records, start=1)}
    blocks = ["# ComVas consultation", NOTICE]
    for turn in records[0]["context"]:
        blocks += ["## Sent earlier through the API", _quoted(turn["question"]), plain(turn["answer"])]
    for one in records:
        follows = f", following question {numbers[one['follows']]}" if one["follows"] else ""
        blocks.append(f"## Question {numbers[one['id']]}{follows}" if len(records) > 1 else "## Question")
        blocks += _consultation(one)
    return "\n\n".join(filter(None, blocks)) + "\n"


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}" for line in plain(text).splitlines())


def _consultation(record: Record) -> Iterator[str]:
    yield _quoted(record["question"])
    yield _facts(
        Asked=f"{record['asked_at']:%Y-%m-%d %H:%M %Z}",
        Profile=f"{record['profile_name']} ({in_words(record['profile'])})",
        Failure=record["failure"],
    )
    if record["safety"]:
        yield from ("### Please read this first", plain(record["safety"]["message"]))
    for voice, answer in record["answers"].items():
        yield from _answer(TITLES[voice], voice, answer)
    for number, what_if in enumerate(record["what_ifs"], start=1):
        title = f"What-if {number}: {in_words(what_if['profile'])}"
        yield from _answer(title, AGGREGATE, what_if["answers"][AGGREGATE])


def _answer(title: str, voice: str, answer: Record) -> list[str]:
    rating = answer["rating"] or {}
    scores = [f"{name.replace('_', ' ')} {rating[name]}" for name in Rating.ASPECTS if rating.get(name)]
    facts = _facts(
        Status="Unfinished" if answer["status"] in Answer.UNFINISHED else BADGES.get(answer["status"], ""),
        Note=answer["note"],
        Source=" · ".join(
            filter(None, [source_label(voice, answer["model"], answer["bundle"]), answer["bundle"]])
        ),
        Estimate=f"{in_words(as_weights(answer['estimate']))} (out of 5)" if answer["estimate"] else "",
        Rating=f"{', '.join(scores)} (out of 5)" if scores else "",
    )
    return [f"### {title}", plain(answer["text"]), facts]


def _facts(**facts: str) -> str:
    return "\n".join(f"- {name}: {plain(' '.join(fact.split()))}" for name, fact in facts.items() if fact)
