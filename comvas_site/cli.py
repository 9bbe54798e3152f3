"""The `comvas` command: Django's management commands, with ours among them."""

import os
import sys

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    os.umask(0o077)  # The database and all else that we write are for the owner alone.
    try:
        # Left to Django, a bad setting would be reported as "Unknown command".
        _ = settings.INSTALLED_APPS
        execute_from_command_line()
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
