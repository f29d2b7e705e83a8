"""Back up with each database's own tools. A backup is consistent while the server runs."""

import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

from django.db import connection

from accounts.models import User
from records.db import pooled
from records.guard.answers import Invalid
from records.history import events
from records.history.events import Act
from records.models import Milestone
from records.site import schema


def back_up(path: Path, act: Act) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    if path.resolve() == Path(connection.settings_dict["NAME"]).resolve() or path.is_dir():
        raise refusal(f"{path} is the database itself, or a directory. Name another file.")
    if path.exists() and not User.objects.exists():  # As when cron runs it without the site's settings.
        raise refusal(
            f"{connection.settings_dict['NAME']} is empty, so {path} was left alone. Check the settings."
        )
    if schema.is_behind():  # These tables are another release's, so nothing is noted in them.
        write(path)
        return
    # Noted first, so that the backup itself knows how recent it is.
    Milestone.reach(Milestone.Name.BACKUP_BEGUN, act.now)
    write(path)
    Milestone.reach(Milestone.Name.BACKUP_MADE, act.now)
    events.of_setup("backup", "Made a backup", act).save()


def last_made() -> datetime | None:
    return Milestone.last(Milestone.Name.BACKUP_MADE)


def write(path: Path) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, "backup")
        draft.touch(mode=0o600)
        if connection.vendor == "postgresql":
            postgres("pg_dump", "--format=custom", f"--file={draft}")
        else:
            connection.cursor().execute("VACUUM INTO %s", [str(draft)])
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(path)


def postgres(program: str, *arguments: str, connect: bool = True) -> str:
    if not (found := shutil.which(program)):
        raise refusal(
            f"{program} was not found. Install PostgreSQL's client programs, no older than the server."
        )
    # Through the environment, where other users cannot read the password.
    command, secrets = connection.client.settings_to_cmd_args_env(connection.settings_dict, [])
    target = command[1:] if connect else []
    with ExitStack() as stack:
        if program == "psql":  # A dump's script changes the session, which a pooler would hand on.
            arguments = (*arguments, "--command=RESET ALL")
        if program == "pg_dump" and connect:
            connection.ensure_connection()
            if not getattr(connection, "direct", False):
                target = [stack.enter_context(pooled.one_transaction())]
        done = subprocess.run(
            [found, *arguments, *target],
            env=os.environ | (secrets or {}),
            capture_output=True,
            text=True,
            errors="replace",
        )
    if done.returncode:
        raise refusal(f"{program} failed: {' '.join(done.stderr.split())[-300:]}")
    return done.stdout


def refusal(text: str) -> Invalid:
    return Invalid({"file": text})
