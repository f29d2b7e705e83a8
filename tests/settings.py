"""The product's settings, pointed at scratch data whatever the shell says."""

import atexit
import os
import shutil
import tempfile

scratch = tempfile.mkdtemp(prefix="counterfoil-tests-")
atexit.register(shutil.rmtree, scratch, ignore_errors=True)
for name in [name for name in os.environ if name.startswith("COUNTERFOIL_")]:
    del os.environ[name]
os.environ |= {
    "COUNTERFOIL_DATA_DIR": scratch,
    "COUNTERFOIL_TIME_ZONE": "Africa/Nairobi",
    "DATABASE_URL": os.environ.get("TEST_DATABASE_URL", ""),
    "DJANGO_ALLOW_ASYNC_UNSAFE": "1",  # Playwright keeps an event loop on the tests' thread.
}

from counterfoil.settings import *  # noqa: E402, F403
from counterfoil.settings import DATABASES  # noqa: E402

if not os.environ["DATABASE_URL"]:
    DATABASES["default"]["TEST"] = {"NAME": f"{scratch}/test.sqlite3"}  # A file locks as production does.
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"  # No test cuts the power.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
