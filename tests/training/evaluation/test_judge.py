from training.evaluation.judge_accuracy import judge_accuracy
from training.evaluation.settings import DILEMMAS
from training.readers.questions import read_questions
from training.readers.references import read_rewordings


def test_even_a_small_judge_identifies_most_unseen_answers(small_judge):
    figures = judge_accuracy(small_judge, DILEMMAS / "development.jsonl", sides=False)
    assert figures["Foundation identified"].value > 0.7


def test_a_foundations_name_does_not_sway_the_judge(small_judge):
    exchanges = [("Go?", f"Do it, because {name} matters.") for name in ("loyalty", "fairness")]
    first, second = small_judge.read(exchanges).values()
    assert first.foundations == second.foundations


def test_no_evaluation_question_is_among_the_judges_or_the_few_shot_examples():
    judge, development, test = (
        set(read_questions(DILEMMAS / f"{name}.jsonl")) for name in ("judge", "development", "test")
    )
    assert judge.isdisjoint(development | test)
    assert set(read_rewordings(DILEMMAS / "reworded.jsonl")) <= test
