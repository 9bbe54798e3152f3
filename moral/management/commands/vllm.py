import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from inference import config
from inference.bundle import find_bundle
from inference.errors import ComvasError
from inference.server.launch import ENVIRONMENT, vllm_arguments


class Command(BaseCommand):
    help = "Start vLLM with the base model and the bundle's adapters."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="keep it private: it can load adapters")
        parser.add_argument("--port", type=int, default=8001)
        parser.add_argument("--program", default="vllm", help="vLLM's program, if it is installed elsewhere")
        parser.add_argument("--print", action="store_true", help="print the command, and start nothing")
        parser.add_argument("more", nargs="*", help="after --: more arguments for `vllm serve`")

    def handle(self, *args: Any, **options: Any) -> None:
        if not 0 < options["port"] < 65536:
            raise CommandError("The port must be from 1 to 65535.")
        # The virtual environment need not be active.
        path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
        program = shutil.which(options["program"], path=path)
        if not program and not options["print"]:
            raise CommandError(
                f"“{options['program']}” was not found. Install vLLM with `pip install '.[gpu]'` in the "
                "checkout, or name its program with --program."
            )
        try:
            model = config.model_name()
            bundle = find_bundle(model, config.bundle_folder())
            arguments = [*vllm_arguments(model, bundle, options["host"], options["port"]), *options["more"]]
        except ComvasError as error:
            raise CommandError(str(error)) from None
        if options["print"] or not program:
            settings = [f"{name}={value}" for name, value in ENVIRONMENT.items()]
            self.stdout.write(shlex.join([*settings, options["program"], *arguments]))
            return
        # In the environment, where a list of processes does not show it.
        key = {"VLLM_API_KEY": config.engine_key()} if config.engine_key() else {}
        os.execve(program, [program, *arguments], {**os.environ, **ENVIRONMENT, **key})
