"""The product's settings, in a home of the tests' own, whatever the environment says."""

import os
import tempfile

for variable in ("DATABASE_URL", "BROKER_URL", "EUDIO_BACKUPS"):
    os.environ.pop(variable, None)
# Under /tmp, which PostgreSQL's account can reach when the tests run as root.
_home = tempfile.TemporaryDirectory(prefix="eudio-test-", dir="/tmp")
os.environ["EUDIO_HOME"] = _home.name

from eudio.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
