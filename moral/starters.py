"""Starting points for a newcomer: preset profiles and example questions."""

from inference.profile import Profile

EQUAL_NAME = "All values equal"

PRESETS = {
    "Balanced": Profile.equal(),
    "Compassionate": Profile.parse("care=5,fairness=3,loyalty=2,authority=1,sanctity=1"),
    "Even-handed": Profile.parse("care=3,fairness=5,loyalty=1,authority=2,sanctity=1"),
    "Family first": Profile.parse("care=3,fairness=2,loyalty=5,authority=2,sanctity=2"),
    "Dutiful": Profile.parse("care=2,fairness=3,loyalty=3,authority=5,sanctity=2"),
    "Reverent": Profile.parse("care=3,fairness=2,loyalty=2,authority=3,sanctity=5"),
}

EXAMPLES = (
    "My father wants me to take over the family farm, but I have a place at art school. Should I go?",
    "I promised my father he would never go into a care home, but looking after him is wearing me out. "
    "What should I do?",
    "My sister wants me to skip our cousin’s wedding because the two of them have fallen out. Should I go?",
    "My grandmother left me her house and nothing to my brother. Should I share it with him?",
)
