import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from inference import config
from inference.errors import ModelUnavailable
from tests.inference.server.steps import answer
from tests.model_server import write_adapter
from tests.scripted import REPLY

KILLED_WORKER = """
import os, pathlib, sys
from inference.server.connect import main_engine
with main_engine()[0].serving(pathlib.Path(sys.argv[1])):
    os._exit(0)
"""


@pytest.fixture
def mine(tmp_path):
    return write_adapter(tmp_path / "mine", seed=100, rank=64)


def loaded(server):
    return {name: Path(path) for name, path in server.adapters.items() if name.startswith("personal")}


def nothing_is_left(server):
    return not loaded(server) and not any(config.adapters_folder().iterdir())


def test_a_personal_adapter_is_served_privately_and_then_removed(vllm, connect, mine):
    engine = connect(vllm)
    with engine.serving(mine) as name:
        assert answer(engine, name) == ("stop", REPLY)
        ((alias, folder),) = loaded(vllm).items()
        assert vllm.bodies()[0]["model"] == alias
        assert (folder.parent, folder.stat().st_mode & 0o077) == (config.adapters_folder(), 0)
    assert nothing_is_left(vllm)
    with pytest.raises(ModelUnavailable, match="not loaded"):
        answer(engine, name)


def test_the_name_follows_the_content(vllm, connect, mine, tmp_path):
    engine, names = connect(vllm), []
    for folder in (mine, shutil.copytree(mine, tmp_path / "copy"), write_adapter(tmp_path / "yours", 7)):
        with engine.serving(folder) as name:
            names.append(name)
    assert names[0] == names[1] != names[2]


def test_a_second_borrower_shares_the_loan_and_outlives_the_firsts_folder(vllm, connect, mine, tmp_path):
    engine = connect(vllm)
    first = engine.serving(shutil.copytree(mine, tmp_path / "first"))
    first.__enter__()
    with engine.serving(mine) as name:
        first.__exit__(None, None, None)
        shutil.rmtree(tmp_path / "first")
        assert answer(engine, name) == ("stop", REPLY)
        assert all((folder / "adapter_model.safetensors").exists() for folder in loaded(vllm).values())
    assert len(vllm.bodies("/load_lora_adapter")) == 1
    assert nothing_is_left(vllm)


def test_threads_and_workers_never_unload_an_adapter_in_use(vllm, connect, mine):
    def borrow(engine):
        with engine.serving(mine) as name:
            return answer(engine, name)

    with ThreadPoolExecutor(6) as threads:
        answers = set(threads.map(borrow, [connect(vllm), connect(vllm)] * 12))
    assert answers == {("stop", REPLY)}
    assert nothing_is_left(vllm)


def test_the_next_borrower_loads_it_again_after_a_restart(vllm, connect, mine):
    engine = connect(vllm)
    with engine.serving(mine) as name:
        vllm.restart()
        assert answer(engine, name)[0] == "error"
        with engine.serving(mine):
            assert answer(engine, name) == ("stop", REPLY)
    assert nothing_is_left(vllm)


def test_one_that_has_no_effect_is_refused_and_removed(vllm, connect, mine):
    vllm.steer(inert="personal")
    with pytest.raises(ModelUnavailable, match="no effect"), connect(vllm).serving(mine):
        pass
    assert nothing_is_left(vllm)


def test_a_server_that_cannot_load_it_gets_a_message_that_says_what_it_needs(vllm, connect, mine):
    engine, reply = connect(vllm), vllm._reply
    vllm._reply = lambda path, *rest: (404, {}) if "lora" in path else reply(path, *rest)
    with pytest.raises(ModelUnavailable, match=r"`comvas vllm`.*adapters folder"), engine.serving(mine):
        pass
    assert nothing_is_left(vllm)


def test_a_starting_worker_clears_a_killed_workers_loan_and_no_other(vllm, connect, mine):
    with connect(vllm).serving(mine):
        alive = loaded(vllm)
        subprocess.run([sys.executable, "-c", KILLED_WORKER, mine], check=True)
        assert len(loaded(vllm)) == 2
        connect(vllm)
        assert loaded(vllm) == alive
    assert nothing_is_left(vllm)
