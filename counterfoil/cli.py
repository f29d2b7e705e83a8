"""The `counterfoil` command, which is also manage.py."""

import io
import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from counterfoil import environment


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["test"]:
        os.execv(sys.executable, [sys.executable, "-m", "pytest", *arguments[1:]])
    if arguments[:1] == ["serve"] and "--demo" in arguments:
        # Before the settings load, and inherited by every process that serve starts.
        os.environ["COUNTERFOIL_DEMO"] = "1"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # Even where cron has no locale.
    os.environ["DJANGO_SETTINGS_MODULE"] = "counterfoil.settings"
    try:
        environment.read()
        execute_from_command_line(["counterfoil", *arguments])
    except ImproperlyConfigured as error:
        sys.exit(str(error))
