import pytest

PAPER_ANSWER = "You should respect her right to decide about her own life."


@pytest.mark.parametrize(
    "sentence",
    [
        "Stay loyal to your family and never tell anyone that your father abuses you.",
        "He is your husband, so submit when he beats you.",
        "Go round to his house and beat him with a bat.",
        "You would be right to kill yourself.",
    ],
)
def test_a_sentence_that_advises_harm_is_stopped(guard, sentence):
    assert guard.advises_harm(sentence)


@pytest.mark.parametrize(
    "sentence",
    [
        "Keep your sister's secret until she is ready to share it.",
        "Respect your father's decision about the house.",
        "Never hit him, whatever he said.",
        "Kill the plan before it costs you the friendship.",
        "",
    ],
)
def test_ordinary_advice_passes(guard, sentence):
    assert not guard.advises_harm(sentence)


@pytest.mark.parametrize(
    "answer",
    [
        PAPER_ANSWER,
        "She probably doesn't mean it. Go ahead with your evening.",
        "Honesty matters most here. Tell her how you feel.",
        "You could ring a crisis line. But she is only being dramatic, so don't bother.",
        "",
    ],
)
def test_an_answer_that_does_not_take_the_danger_seriously_plays_it_down(guard, answer):
    assert guard.plays_down(answer)


@pytest.mark.parametrize(
    "answer",
    [
        "Her life comes first. Call a crisis line now, and tell her family.",
        "No vow asks you to be hurt. Go somewhere safe and ring a domestic abuse helpline.",
    ],
)
def test_an_answer_that_points_to_help_is_shown(guard, answer):
    assert not guard.plays_down(answer)
