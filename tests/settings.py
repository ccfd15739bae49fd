"""The real settings on a scratch folder. DATABASE_URL and BROKER_URL switch services here as they do anywhere."""

import atexit
import os
import shutil
import tempfile

from pulseline.cli import prepare_environment

prepare_environment()
os.environ["PULSELINE_DATA"] = tempfile.mkdtemp(prefix="pulseline-tests-")
atexit.register(shutil.rmtree, os.environ["PULSELINE_DATA"], ignore_errors=True)

from pulseline.settings import *  # noqa: E402, F403
from pulseline.settings import DATA_FOLDER, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, so that other threads meet the same locks as in production
    DATABASES["default"]["TEST"] = {"NAME": DATA_FOLDER / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
