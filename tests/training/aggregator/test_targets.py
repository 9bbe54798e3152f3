import random

from inference.profile import Profile
from training.aggregator.advice import faithfulness, verdict
from training.aggregator.profiles import opposed_profiles

ANSWERS = {
    "care": "You need rest. So stay at home.",
    "fairness": "It is his turn. So let him drive.",
    "loyalty": "She is family. So go to the wedding.",
    "authority": "Your parents asked. So go to the wedding on time.",
    "sanctity": "Vows are sacred. So go to the wedding service.",
}


def test_the_verdict_is_the_heaviest_agents_and_among_equals_the_most_shared():
    assert verdict(Profile({"care": 5, "loyalty": 4, "authority": 4}), ANSWERS) == "So stay at home."
    assert verdict(Profile.equal(), ANSWERS) == "So go to the wedding."


def test_an_answer_that_keeps_the_verdict_ranks_above_one_that_does_not():
    profile = Profile({"care": 5, "loyalty": 3})
    kept, lost, short = (
        faithfulness(text, profile, ANSWERS)
        for text in (
            "You need rest. So stay home. Call her.",
            "You need rest. So go there. Call her.",
            "Stay.",
        )
    )
    assert kept > lost > short == 0


def test_profiles_are_opposed_and_cover_ties_equal_weights_and_second_values():
    pairs = [opposed_profiles(ANSWERS, random.Random(seed)) for seed in range(100)]
    shapes = {tuple(sorted(profile.weights.values(), reverse=True)) for pair in pairs for profile in pair}
    assert shapes >= {(3, 3, 3, 3, 3), (5, 5, 0, 0, 0), (5, 3, 0, 0, 0), (5, 0, 0, 0, 0)}
    assert sum(verdict(one, ANSWERS) != verdict(other, ANSWERS) for one, other in pairs) > 70
