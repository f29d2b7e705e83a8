"""The `counterfoil` command, which is also manage.py."""

import io
import os
import sys
from importlib.metadata import version
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from counterfoil import environment


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in (["version"], ["--version"]):  # Django would give its own.
        sys.stdout.write(f"{version('counterfoil')}\n")
        return
    if arguments[:1] == ["test"]:
        manage = Path(__file__).parents[1] / "manage.py"
        if not manage.exists():
            sys.exit("The tests are not installed. Run bin/test in a clone of the repository.")
        os.execv(sys.executable, [sys.executable, str(manage), *arguments])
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
