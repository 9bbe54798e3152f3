"""No test runs Docker. These hold the compose file to the commands and folders that it relies on."""

import re
from pathlib import PurePosixPath

import pytest
import yaml
from django.conf import settings
from django.core.management import get_commands, load_command_class

from inference import config
from tests.served import ROOT

SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]


@pytest.mark.parametrize("name", [name for name, service in SERVICES.items() if "build" in service])
def test_each_service_runs_a_command_that_accepts_its_arguments(name):
    command, *arguments = (re.sub(r"\$\{\w+:-(.*)}", r"\1", word) for word in SERVICES[name]["command"])
    parser = load_command_class(get_commands()[command], command).create_parser("comvas", command)
    assert parser.parse_known_args(arguments)[1] == []


def test_services_share_the_folders_that_they_must():
    def volume(name, folder):
        path = PurePosixPath("/data", folder.relative_to(settings.HOME))
        mounts = [mount.split(":") for mount in SERVICES[name]["volumes"]]
        return max((target, source) for source, target in mounts if path.is_relative_to(target))

    assert "COMVAS_HOME=/data " in (ROOT / "Dockerfile").read_text()
    assert len({volume(name, config.adapters_folder()) for name in ("worker", "vllm")}) == 1
    assert len({volume(name, settings.MEDIA_ROOT) for name in ("web", "worker", "trainer")}) == 1


def test_only_the_web_port_is_published_and_only_on_loopback():
    assert [port for service in SERVICES.values() for port in service.get("ports", [])] == [
        "127.0.0.1:8000:8000"
    ]
