"""The product's settings, with a data folder of the tests' own and none of the developer's variables."""

import atexit
import os
import shutil
import tempfile

for name in list(os.environ):
    if name.startswith("COMVAS_") or name in ("DATABASE_URL", "REDIS_URL"):
        del os.environ[name]
os.environ["COMVAS_HOME"] = tempfile.mkdtemp(prefix="comvas-tests-")
atexit.register(shutil.rmtree, os.environ["COMVAS_HOME"], ignore_errors=True)

from comvas_site.settings import *  # noqa: E402, F403
from comvas_site.settings import DATABASES, HOME  # noqa: E402

# A file, as in use: threads share it, and the privacy tests search it.
DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
