from contextlib import closing
from dataclasses import replace

import pytest

from inference.config import SMALL_MODEL
from inference.embedded import preambles
from inference.embedded.engine import EmbeddedEngine
from inference.embedded.model import Model
from inference.engine import Request
from inference.prompts import agent_prompt
from tests.inference.embedded.test_engine import QUESTION, answer
from tests.small_model import own_copy


@pytest.fixture
def folder(tmp_path, monkeypatch):
    return own_copy(tmp_path, monkeypatch) / "preambles"


@pytest.fixture
def start_and_ask(monkeypatch):
    """Gives the first token's odds, and how many tokens were read for them."""
    counts, read = [], Model.read
    monkeypatch.setattr(Model, "read", lambda model, work: counts.append(work[0][1]) or read(model, work))

    def start_and_ask(question=QUESTION, voice="care"):
        seen = []
        counts.clear()
        request = Request(agent_prompt(voice, question), 1)
        with closing(EmbeddedEngine(SMALL_MODEL)) as engine:
            answer(engine, replace(request, observer=lambda *step: seen.append(step[2].tobytes())))
        return seen, sum(counts)

    return start_and_ask


def test_the_next_start_loads_a_preamble_and_reads_a_damaged_one_again(folder, start_and_ask):
    odds, whole = start_and_ask()
    again, read = start_and_ask()
    assert again == odds and read < whole - 200
    (file,) = folder.iterdir()
    saved = file.read_bytes()
    file.write_bytes(saved[:-10])
    assert start_and_ask("Is a different question saved with it?")[1] > 200
    assert file.read_bytes() == saved


def test_the_oldest_file_makes_room(folder, start_and_ask, monkeypatch):
    start_and_ask()
    (old,) = folder.iterdir()
    monkeypatch.setattr(preambles, "DISK_BYTES", 1.5 * old.stat().st_size)
    start_and_ask(voice="loyalty")
    (new,) = folder.iterdir()
    assert new != old


def test_a_preamble_that_cannot_be_saved_costs_no_answer(folder, start_and_ask, caplog):
    folder.write_text("Not a folder.")
    assert start_and_ask()[0]
    assert "could not be saved" in caplog.text
