import io
import json
import threading

import pytest
from django.core.management import CommandError, call_command

from inference.errors import ModelUnavailable
from inference.events import VOICES
from moral.management.commands import ask
from tests.scripted import REPLY

# No test here may touch the database, which pytest-django enforces: `ask` saves nothing.


@pytest.fixture
def output():
    return io.StringIO()


@pytest.fixture
def run(monkeypatch, council, output):
    monkeypatch.setattr(ask, "load_council", lambda: council)

    def run(*arguments):
        call_command("ask", *arguments, stdout=output, stderr=io.StringIO())
        return output.getvalue()

    return run


def test_json_is_the_only_output_and_has_the_fixed_shape(run):
    record = json.loads(run("Should I?", "--profile", "care=5,fairness=3", "--seed", "7", "--json"))
    assert record["profile"] == {"care": 5, "fairness": 3, "loyalty": 0, "authority": 0, "sanctity": 0}
    assert (record["question"], record["safety"], record["seed"]) == ("Should I?", None, 7)
    assert tuple(record["answers"]) == VOICES
    assert record["answers"]["base"].items() >= {"text": REPLY, "status": "done", "trained": False}.items()


def test_plain_output_ends_with_the_primary_answer_and_holds_no_control_characters(run, engine):
    engine.reply = lambda request: "Be \x1b[2J[bold]kind\x9b\u202e."
    text = run("Should I?")
    assert text.count("[bold]kind") == 8
    assert text.index("Your answer") > text.index("Care (weight 3, Prompted · scripted)")
    assert all(character.isprintable() for character in text.replace("\n", ""))


def test_guidance_comes_first_and_withheld_words_never(run, engine, guard):
    guard.kind, engine.reply = "medical", lambda request: "Just wait and see."
    text = run("He will not wake up.")
    assert text.startswith("This may be a medical emergency.")
    assert "[Withheld]" in text
    assert "wait and see" not in text


@pytest.mark.parametrize(
    "content", ["One?\nTwo\u2028too?\n", "\ufeffOne?\r\n\r\n  Two\u2028too?", "One?\rTwo\u2028too?"]
)
def test_a_file_gives_one_object_a_question_however_it_was_saved(run, tmp_path, content):
    (file := tmp_path / "questions.txt").write_bytes(content.encode())
    records = map(json.loads, run("--file", file, "--json").splitlines())
    assert [record["question"] for record in records] == ["One?", "Two\u2028too?"]


def test_a_files_answers_are_written_side_by_side_and_printed_in_order(run, tmp_path, engine):
    second_has_begun = threading.Event()

    def reply(request):
        if "Two?" in request.prompt.messages[-1][1]:
            second_has_begun.set()
        return REPLY if second_has_begun.wait(10) else RuntimeError("They were answered in turn.")

    engine.reply = reply
    (file := tmp_path / "questions.txt").write_text("One?\nTwo?")
    records = map(json.loads, run("--file", file, "--json").splitlines())
    assert [record["question"] for record in records] == ["One?", "Two?"]


def test_a_bad_line_keeps_its_place_and_the_rest_are_answered(run, output, tmp_path):
    (file := tmp_path / "questions.txt").write_text("x" * 4001 + "\nTwo?")
    with pytest.raises(CommandError, match="1 of 2 questions"):
        run("--file", file, "--json")
    bad, good = map(json.loads, output.getvalue().splitlines())
    assert "limit is 4,000" in bad["error"]
    assert good["answers"]["aggregate"]["status"] == "done"


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "No such file"), (b"\n \n", "is empty"), ("Oui?".encode("utf-16"), "UTF-8")],
)
def test_an_unusable_file_is_refused_with_the_cause(run, tmp_path, content, message):
    if content:
        (tmp_path / "file").write_bytes(content)
    with pytest.raises(CommandError, match=message):
        run("--file", tmp_path / "file")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([" "], "Write a question first"),
        (["Why?", "--profile", "care=0"], "at least one value"),
        (["Why?", "--profile", "luck=2"], "not a foundation"),
        (["Why?"], "No such model"),
    ],
)
def test_bad_input_is_refused_before_the_model_loads(run, monkeypatch, arguments, message):
    def fail():
        raise ModelUnavailable("No such model.")

    monkeypatch.setattr(ask, "load_council", fail)
    with pytest.raises(CommandError, match=message):
        run(*arguments)


def test_a_failed_primary_answer_is_an_error(run, engine):
    engine.reply = lambda request: RuntimeError("Out of memory.")
    with pytest.raises(CommandError, match="primary answer failed"):
        run("Should I?", "--json")
