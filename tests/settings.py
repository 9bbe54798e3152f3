"""The product's settings, with a data folder of the tests' own and none of the developer's variables.

With TEST_ON_POSTGRESQL=1, the database is a PostgreSQL server of the tests' own.
"""

import atexit
import os
import shutil
import tempfile

from tests.services import Postgres

for name in list(os.environ):
    if name.startswith("COMVAS_") or name in ("DATABASE_URL", "REDIS_URL"):
        del os.environ[name]
os.environ["COMVAS_HOME"] = tempfile.mkdtemp(prefix="comvas-tests-")
atexit.register(shutil.rmtree, os.environ["COMVAS_HOME"], ignore_errors=True)
if os.environ.pop("TEST_ON_POSTGRESQL", ""):
    _server = Postgres().__enter__()
    atexit.register(_server.__exit__)
    os.environ["DATABASE_URL"] = _server.url

from comvas_site.settings import *  # noqa: E402, F403
from comvas_site.settings import DATABASES, HOME  # noqa: E402

# Commands that tests start get their own database.
if not os.environ.pop("DATABASE_URL", ""):
    # A file, as in use: threads share it, and the privacy tests search it.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
