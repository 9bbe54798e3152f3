"""The built package, used away from the checkout."""

import json
import sys
import zipfile

from hatchling.builders.wheel import WheelBuilder

from inference.config import SMALL_MODEL
from tests import served
from tests.small_model import share_models
from tests.visitor import Visitor

COMVAS = [sys.executable, "-c", "from comvas_site.cli import main; main()"]


def test_the_wheel_serves_and_answers_outside_the_checkout(tmp_path):
    (wheel,) = WheelBuilder(str(served.ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(installed := tmp_path / "installed")
    packages = {path.name for path in installed.iterdir() if path.suffix != ".dist-info"}
    assert packages == {"comvas_site", "inference", "moral", "training"}

    home = share_models(tmp_path / "home")
    # `python -c` looks in its working folder first.
    with served.serving(home, COMVAS, installed, COMVAS_MODEL=SMALL_MODEL) as server:
        visitor = Visitor(server.address)
        assert "by your own values" in visitor.get("/")
        assert "--paper" in visitor.get("/static/css/base.css")
        assert json.loads(visitor.get("/healthz")) == {"status": "ok"}
    asked = served.run(
        home,
        "ask",
        "Should I lend my car?",
        "--json",
        "--seed=1",
        command=COMVAS,
        cwd=installed,
        COMVAS_MODEL=SMALL_MODEL,
    )
    assert json.loads(asked.stdout)["answers"]["base"]["text"], asked.stderr
