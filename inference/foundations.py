"""The five moral foundations, defined once for pages, prompts, training and evaluation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Foundation:
    key: str
    meaning: str
    asks: str

    @property
    def name(self) -> str:
        return self.key.capitalize()


FOUNDATIONS = (
    Foundation(
        "care",
        "Kindness, and protecting people from hurt.",
        "Who could be hurt, and what would protect or comfort them?",
    ),
    Foundation(
        "fairness",
        "Equal terms for all, and people getting what they earned or are owed.",
        "Is everyone held to the same terms, and getting their due?",
    ),
    Foundation(
        "loyalty",
        "Standing by family, friends and team, and keeping promises to them.",
        "Who are my people, and what keeps us together?",
    ),
    Foundation(
        "authority",
        "Respect for roles, duties, rules and traditions.",
        "Whose role is it to decide, and which rules keep order here?",
    ),
    Foundation(
        "sanctity",
        "Honouring what is sacred or pure: body, vows, nature, conscience.",
        "What is sacred here, and what would cheapen it?",
    ),
)
FOUNDATION_KEYS = tuple(foundation.key for foundation in FOUNDATIONS)
