"""The questionnaire. It has the MFQ's two-part form, but its items are model-written and not validated.

Saved progress refers to an item by its key, so an item whose meaning changes needs a new key.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from statistics import mean

from inference.foundations import FOUNDATION_KEYS


@dataclass(frozen=True)
class Item:
    key: str
    foundation: str
    text: str


@dataclass(frozen=True)
class Part:
    title: str
    instruction: str
    scale: tuple[str, ...]  # From 0 to 5.


@dataclass(frozen=True)
class Page:
    part: Part
    items: tuple[Item, ...]


_WEIGHING = Part(
    "Part one: what counts",
    "You are making a hard choice. How much would each of these count against an option?",
    ("Not at all", "Barely", "A little", "Somewhat", "A lot", "Rules it out"),
)
_AGREEING = Part(
    "Part two: where you stand",
    "How far do you agree with each of these?",
    ("Firmly disagree", "Disagree", "Lean against", "Lean towards", "Agree", "Firmly agree"),
)


def _page(part: Part, *items: tuple[str, str, str]) -> Page:
    return Page(part, tuple(Item(*item) for item in items))


PAGES = (
    _page(
        _WEIGHING,
        ("load", "care", "It would add to the load of someone who is already exhausted."),
        ("overhead", "authority", "It would mean going over the head of the person in charge."),
        ("queue", "fairness", "I would get ahead of people who have waited longer."),
        ("price", "sanctity", "It would put a price on something that should never be for sale."),
        ("occasion", "loyalty", "I would miss an occasion that my family is counting on me to attend."),
    ),
    _page(
        _WEIGHING,
        ("share", "fairness", "Somebody else would be left paying for my share."),
        ("custom", "loyalty", "It would take my custom away from an old friend’s business."),
        ("burial", "sanctity", "It would turn a place of burial or remembrance to everyday use."),
        ("risk", "care", "It would put a stranger’s health at a small risk."),
        ("permission", "authority", "It skips a permission that I am supposed to ask for."),
    ),
    _page(
        _WEIGHING,
        ("start", "loyalty", "It would mean moving on from the people who gave me my start."),
        ("stain", "sanctity", "Nobody would ever find out, but I would feel stained by it."),
        ("remit", "authority", "I would be taking a decision that belongs to someone else’s job."),
        ("deal", "fairness", "It depends on my knowing something that the other side of a deal does not."),
        ("evenings", "care", "Somebody would end up spending most of their evenings alone."),
    ),
    _page(
        _AGREEING,
        ("referee", "authority", "A referee’s decision should stand, even when the replay shows a mistake."),
        ("debt", "care", "I would let a debt go if repaying it would leave the other person struggling."),
        ("pay", "loyalty", "I would turn down better pay to see a project through with my colleagues."),
        ("till", "fairness", "If a shop undercharges me, I should go back and pay the difference."),
        ("forest", "sanctity", "An ancient forest should be left untouched, even if nobody ever visits it."),
    ),
    _page(
        _AGREEING,
        ("vow", "sanctity", "A vow made at a ceremony binds more deeply than a signed contract."),
        ("slice", "fairness", "Whoever divides something up should be the last to choose a share."),
        ("tears", "care", "I would rather lose an argument than win it and leave someone in tears."),
        (
            "notice",
            "authority",
            "I follow the signs in a building, even when I cannot see the point of them.",
        ),
        ("claim", "loyalty", "An old friend has a claim on my time that a new acquaintance does not."),
    ),
    _page(
        _AGREEING,
        ("few", "care", "When a plan works for most people, I still lie awake over the few it will fail."),
        ("quarrel", "loyalty", "A quarrel within a family or a club should not be aired to outsiders."),
        ("newcomer", "authority", "A newcomer should learn how a place is run before trying to change it."),
        ("joke", "sanctity", "Some subjects are too sacred to joke about, even in private."),
        ("excuse", "fairness", "If I accept an excuse from one person, I must accept it from the next."),
    ),
)
ITEMS = tuple(item for page in PAGES for item in page.items)


def count_answered(answers: Mapping[str, int]) -> int:
    return sum(item.key in answers for item in ITEMS)


def first_unfinished(answers: Mapping[str, int]) -> int | None:
    """The number of the first page with an item unanswered, counting from 1."""
    numbered = enumerate(PAGES, 1)
    return next((n for n, page in numbered if any(item.key not in answers for item in page.items)), None)


def scores(answers: Mapping[str, int]) -> dict[str, Fraction]:
    return {
        key: mean(Fraction(answers[item.key]) for item in ITEMS if item.foundation == key)
        for key in FOUNDATION_KEYS
    }
