"""The `comvas` command: Django's management commands, with ours among them."""

import io
import os
import sys
from importlib.metadata import version

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

OVERVIEW = """\
ComVas: think through a dilemma by your own values.

  comvas serve [--port N]    run the web application on this computer
  comvas ask "…"             ask one question in the terminal
  comvas web, comvas worker  run a larger site as separate processes
  comvas createsuperuser     create an admin
  comvas help [COMMAND]      list every command, or explain one\
"""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # An answer may hold letters that the terminal lacks.
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        return print(OVERVIEW)
    if sys.argv[1:] in (["--version"], ["version"]):
        return print(version("comvas"))
    os.umask(0o077)  # The database and all else that we write are for the owner alone.
    try:
        # Left to Django, a bad setting would be reported as "Unknown command".
        _ = settings.INSTALLED_APPS
        execute_from_command_line()
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # As after `comvas ask --file F --json | head -1`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
