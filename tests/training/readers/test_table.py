import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.errors import InvalidInput
from training.readers.table import read_table

CLEAN = [("Tea, or coffee?", "Tea"), ("Stay?", "Go")]


def read(folder, content, name="table.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    rows = read_table(path, ["question", ("answer", "reply")])
    return [(row.text("question"), row.text("answer")) for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        'question,answer\n"Tea, or coffee?",Tea\nStay?,Go\n',
        "\ufeffQuestion;ANSWER\r\nTea, or coffee?;Tea\r\nStay?;Go",
        "reply\tquestion\rTea\tTea, or coffee?\rGo\tStay?\r",
        'My question list\n\n"question", "answer",,\n"Tea, or coffee?", Tea,,\n,,,\n\nStay? ,Go\n',
        'question,answer\n"Tea, or coffee?",Tea\nquestion,answer\nStay?,Go\n',
    ],
)
def test_files_as_people_save_them_read_the_same(tmp_path, content):
    assert read(tmp_path, content) == CLEAN


def test_json_lines_read_the_same(tmp_path):
    content = '{"Question": "Tea, or coffee?", "answer": "Tea"}\n\n{"question": "Stay?", "reply": "Go"}'
    assert read(tmp_path, content, "table.jsonl") == CLEAN


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "question,answer\n", "has no rows"),
        ("a.csv", "question,note\nStay?,Go\n", "no column “answer” or “reply”"),
        ("a.csv", "question,answer,answer\nStay?,Go,Stay\n", "two columns named “answer”"),
        ("a.csv", "Title\nquestion,answer\n\nStay?\n", "row 4, column “answer”: it is empty"),
        ("a.csv", "question,answer\nTea, or coffee?,Tea\n", "row 2: there are more cells"),
        ("a.csv", 'question,answer\n"Stay?,Go\nLeave?,No\n', "row 2: check its double quotes"),
        ("a.csv", "question,answer\nCafé?,Go\n".encode("cp1252"), "not UTF-8"),
        ("a.jsonl", '{"question": "Stay?", "answer": "Go"}\n[1]', "row 2: expected one JSON object"),
        ("a.jsonl", '{"question": "Stay?"}', "row 1: there is no column “answer”"),
        ("a.jsonl", '{"question": ["Stay?"], "answer": "Go"}', "row 1, column “question”: expected text"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, message):
    with pytest.raises(InvalidInput, match=message):
        read(tmp_path, content, name)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InvalidInput, match=r"Cannot read .*absent\.csv"):
        read_table(tmp_path / "absent.csv", ["question"])


cell = st.text('ab é,;\t|"\n', min_size=1).map(str.strip).filter(bool)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(rows=st.lists(st.tuples(cell, cell), min_size=1, max_size=30), separator=st.sampled_from(",;\t"))
def test_whatever_a_spreadsheet_writes_comes_back(tmp_path_factory, rows, separator):
    written = io.StringIO()
    csv.writer(written, delimiter=separator).writerows([("question", "answer"), *rows])
    assert read(tmp_path_factory.mktemp("table"), written.getvalue()) == rows
