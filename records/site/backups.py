"""Back up with each database's own tools. A backup is consistent while the server runs."""

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from django.db import OperationalError, connection

from accounts.models import User
from records.guard.answers import Invalid
from records.history import events
from records.history.events import Act
from records.models import Milestone
from records.site import pg_clients, proofs, schema
from records.site.pg_clients import Heed, go_on

SCRATCH = ".counterfoil-scratch-"
SPARE = 16 * 2**20  # Bytes that a backup leaves free. The database may be on that disk, and saves must go on.
_LIKELY_SIZE = {
    "sqlite": """SELECT (page_count - freelist_count) * page_size
        FROM pragma_page_count, pragma_freelist_count, pragma_page_size""",
    # A dump holds no index, and is compressed.
    "postgresql": "SELECT coalesce(sum(pg_table_size(relid)), 0) / 2 FROM pg_stat_user_tables",
}


def back_up(path: Path, act: Act, heed: Heed = go_on) -> None:
    """One that a person asked for."""
    if path.exists() and not path.is_file():
        raise refusal(f"{path} is a directory, a pipe or a device. Name another file.")
    path = Path(os.path.realpath(path))  # Or it would replace a link, and not be where that leads.
    if path == Path(database()).resolve():
        raise refusal(f"{path} is the database itself. Name another file.")
    if path.exists() and not User.objects.exists():  # As when cron runs it without the site's settings.
        raise refusal(f"{database()} is empty, so {path} was left alone. Check the settings.")
    if schema.is_behind():  # These tables are another release's, so nothing is noted in them.
        write(path)
        return
    write_and_note(path, now=act.now, heed=heed)
    events.of_setup("backup", "Made a backup", act).save()


def write_and_note(path: Path, *, now: datetime, heed: Heed = go_on) -> None:
    # Noted first, so that the backup itself knows how recent it is.
    Milestone.reach(Milestone.Name.BACKUP_BEGUN, now)
    write(path, heed=heed)
    Milestone.reach(Milestone.Name.BACKUP_MADE, now)


def last_made() -> datetime | None:
    return Milestone.last(Milestone.Name.BACKUP_MADE)


def database() -> str:
    """Its file, or its name on the server."""
    return str(connection.settings_dict["NAME"])


def ending() -> str:
    return "dump" if connection.vendor == "postgresql" else "sqlite3"


def write(path: Path, *, prove: bool = True, heed: Heed = go_on) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    with scratch(path.parent) as folder:
        _check_room(path.parent)
        draft = folder / "backup"
        draft.touch(mode=0o600)
        if connection.vendor == "postgresql":
            _dump(draft, heed)
        else:
            _vacuum_into(draft, heed)
        heed()
        _flush(draft)
        if prove:
            proofs.check(draft)
        draft.replace(path)
    with suppress(OSError):  # Not every network disk can.
        _flush(path.parent)


def _vacuum_into(draft: Path, heed: Heed) -> None:
    connection.ensure_connection()
    connection.connection.set_progress_handler(heed, 10_000)
    try:
        connection.cursor().execute("VACUUM INTO %s", [str(draft)])
    except OperationalError:
        heed()  # SQLite turns whatever that raised into "interrupted".
        raise
    finally:
        connection.connection.set_progress_handler(None, 0)


def _dump(draft: Path, heed: Heed) -> None:
    client, server = pg_clients.installed("pg_dump")[0].version, pg_clients.server_version()
    if client < server:
        raise refusal(f"pg_dump is version {client} and the server {server}. {pg_clients.advice()}")
    pg_clients.run("pg_dump", "--format=custom", f"--file={draft}", heed=heed)


def _check_room(folder: Path) -> None:
    with connection.cursor() as cursor:
        cursor.execute(_LIKELY_SIZE[connection.vendor])
        needed = int(cursor.fetchone()[0]) + SPARE
    if (free := shutil.disk_usage(folder).free) < needed:
        raise refusal(f"{folder} has {free / 1e6:,.1f} MB free, and a backup needs {needed / 1e6:,.1f} MB.")


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def scratch(folder: Path) -> Iterator[Path]:
    """A private directory for the while. If this process is killed, `sweep` removes it."""
    sweep(folder)
    try:
        made = Path(tempfile.mkdtemp(prefix=SCRATCH, dir=folder))
    except OSError as error:
        error.filename = str(folder)  # The name that the person knows.
        raise
    try:
        with open(made / "in-use", "w") as mark:
            fcntl.flock(mark, fcntl.LOCK_EX)
            yield made
    finally:
        shutil.rmtree(made, ignore_errors=True)


def sweep(folder: Path) -> None:
    for left in folder.glob(f"{SCRATCH}*"):
        with suppress(OSError):  # It is in use, or is another user's.
            if time.time() - left.stat().st_mtime > 1:  # A new one may not be locked yet.
                with open(left / "in-use", "a") as mark:
                    fcntl.flock(mark, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(left)


def refusal(text: str) -> Invalid:
    return Invalid({"file": text})
