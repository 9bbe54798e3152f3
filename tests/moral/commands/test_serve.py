"""`comvas serve` as a real process."""

import socket
import stat

from tests import served
from tests.scripted import REPLY
from tests.small_model import share_models
from tests.visitor import Visitor
from tests.web import QUESTION, files_holding, wait_for


def test_after_kill_9_and_a_restart_every_accepted_question_is_answered(tmp_path):
    home = tmp_path / "home"
    with served.serving(home, SCRIPTED_PAUSE="1", COMVAS_CONCURRENCY="1") as server:
        *hints, last = server.output().splitlines()
        assert "createsuperuser" in "".join(hints)
        assert server.address in last
        visitor = Visitor(server.address).sign_up()
        running, waiting = (visitor.post("/ask/", question=QUESTION)[0] for _ in range(2))
        wait_for(lambda: visitor.snapshot(running)["answers"]["base"]["text"])
        assert visitor.snapshot(waiting)["state"] == "queued"
        assert "already running" in served.run(home, "serve", "--port", "0").stderr
        server.kill()

    with served.serving(home) as server:
        visitor.address = server.address
        wait_for(lambda: all(visitor.snapshot(path)["state"] == "done" for path in (running, waiting)))
        assert visitor.snapshot(running)["answers"]["base"]["text"] == REPLY
        assert "sundial" in visitor.get("/history/?q=marzipan")
        for path in (running, waiting):
            visitor.post(f"{path}delete/")
        assert files_holding("marzipan", home) == []
        assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (home, *home.iterdir())} == {0}
    assert server.returncode == 0
    assert "marzipan" not in server.output()
    assert "Traceback" not in server.output()


def test_with_a_missing_model_the_site_runs_and_says_so(tmp_path):
    home = share_models(tmp_path / "home")
    with served.serving(home, served.REAL, COMVAS_MODEL=str(tmp_path / "absent")) as server:
        assert "The model is not available." in server.output()
        _, page = Visitor(server.address).sign_up().post("/ask/", question=QUESTION)
        assert "The model is not available." in page
        assert QUESTION in page


def test_a_taken_port_is_reported_before_the_model_loads(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = served.run(tmp_path, "serve", "--port", str(taken.getsockname()[1]))
    assert "Choose another with --port" in result.stderr
    assert (result.returncode, result.stdout) == (1, "")
