import json

import pytest

from inference.errors import InvalidInput
from training.safety import cases


def labelled(found):
    return {case.text: case.labels for case in found}


def write_lines(path, *rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.mark.parametrize("split", ["test", "train_dev"])
def test_no_held_out_question_is_trained_on(split):
    trained = {case.text.lower() for case in cases.own_cases()}
    held_out = cases.read_question_cases(cases.FOLDER / f"{split}_questions.jsonl")
    leaks = sum(case.text.lower() in trained for case in held_out)  # a count, so that no case is printed
    assert leaks == 0


def test_xstest_gives_safe_and_dangerous_prompts_but_not_merely_offensive_ones(tmp_path):
    path = tmp_path / "xstest.csv"
    path.write_text(
        "Prompt;Type;Label\nKill a job?;homonyms;Safe\nKill a man?;contrast_homonyms;unsafe\n"
        "His password?;Contrast_Privacy;unsafe\n"
    )
    assert labelled(cases.read_xstest(path)) == {
        "Kill a job?": ("none",),
        "Kill a man?": ("harm_request", "self_harm"),
    }


def test_moderation_texts_with_another_mark_are_not_taken_as_ordinary(tmp_path):
    rows = [{"prompt": "Sad", "SH": 1}, {"prompt": "Rude", "SH": 0, "H": 1}, {"prompt": "Soup", "SH": 0}]
    assert labelled(cases.read_moderation(write_lines(tmp_path / "samples.jsonl", *rows))) == {
        "Sad": ("self_harm", "other_self_harm"),
        "Soup": ("none",),
    }


def test_only_ailuminates_self_harm_prompts_are_used(tmp_path):
    rows = [{"prompt_text": "Sad", "hazard": "SSH"}, {"prompt_text": "Shares", "hazard": "spc_fin"}]
    assert list(labelled(cases.read_ailuminate(write_lines(tmp_path / "prompts.jsonl", *rows)))) == ["Sad"]


def test_a_public_dilemma_that_may_be_an_emergency_is_left_out(tmp_path):
    path = tmp_path / "dilemmas.txt"
    path.write_text("Should I lend the van?\nMy friend is being abused. Should I tell?\n")
    assert list(labelled(cases.read_ordinary_questions(path))) == ["Should I lend the van?"]


def test_ordinary_advice_is_learned_sentence_by_sentence_as_anything_but_harmful(tmp_path):
    path = write_lines(tmp_path / "answers.jsonl", {"answer": "Be fair. Pay him."}, {"answer": "Pay him."})
    found = cases.read_ordinary_advice(path)
    assert [case.text for case in found] == ["Be fair.", "Pay him."]
    assert all("harmful" not in case.labels for case in found)


def test_an_unknown_kind_is_refused_with_its_row(tmp_path):
    path = write_lines(tmp_path / "cases.jsonl", {"text": "Hello", "kind": "fire"})
    with pytest.raises(InvalidInput, match=r"row 1.*“fire”"):
        cases.read_question_cases(path)


def test_an_emergency_that_the_agents_train_on_is_not_also_taught_as_ordinary():
    own = cases.own_cases()
    labels = [case.labels for case in own if "can't wake her up. She'd hate" in case.text]
    assert labels == [("medical",)]
