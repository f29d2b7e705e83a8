"""On SQLite a backup is made ready in a file of its own, then copied over the site's in one transaction."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from django.core.management import call_command
from django.db import connection

from records.site import backups
from records.site.replacement import sides

LOCK_WAIT = 60  # Seconds.
STEP = 16  # Pages. Fewer than any site has, so that the first step is never the last.


def checked_copy(path: Path, copy: Path) -> Path:
    try:
        with (
            closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as source,
            closing(sqlite3.connect(copy)) as target,
        ):
            source.backup(target)
            if target.execute("PRAGMA integrity_check").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("it fails SQLite's own check")
            sides.check_release(set(target.execute("SELECT app, name FROM django_migrations")), path)
    except sqlite3.Error as error:
        raise backups.refusal(f"{path} is damaged, or is not a Counterfoil backup: {error}.") from None
    return copy


def replace(copy: Path, *, keep: Callable[[], None], carry_over: Callable[[], None]) -> None:
    """Nobody else can write from before `keep` until the copy is in place."""
    live = Path(connection.settings_dict["NAME"])
    with _default_is(copy):
        call_command("migrate", verbosity=0, skip_checks=True)

    def while_closed() -> None:
        keep()
        with _default_is(copy):
            _skip_used_ids(live)
            carry_over()

    try:
        _copy_pages(copy, live, while_closed)
    except sqlite3.DatabaseError as error:
        raise backups.refusal(
            f"{live} cannot be replaced ({error}). Stop the server, move it aside and try again."
        ) from None


@contextmanager
def _default_is(path: Path) -> Iterator[None]:
    connection.close()
    live, connection.settings_dict["NAME"] = connection.settings_dict["NAME"], path
    try:
        yield
    finally:
        connection.close()
        connection.settings_dict["NAME"] = live


def _copy_pages(copy: Path, live: Path, while_closed: Callable[[], None]) -> None:
    """SQLite's backup takes the write lock at its first step and keeps it until it commits.

    It starts again when its source changes, so what `while_closed` writes to the copy goes in too.
    """
    deadline, closed = time.monotonic() + LOCK_WAIT, False

    def after_step(status: int, _left: int, _pages: int) -> None:
        nonlocal closed
        if status == sqlite3.SQLITE_OK and not closed:
            closed = True
            while_closed()
        elif not closed and time.monotonic() > deadline:
            raise backups.refusal("Something else has been writing for a minute. Nothing was restored.")

    with closing(sqlite3.connect(copy)) as source, closing(sqlite3.connect(live, timeout=0.01)) as target:
        source.backup(target, pages=STEP, progress=after_step, sleep=0.001)


def _skip_used_ids(live: Path) -> None:
    """An open page, or a request under way, may still name a row that is lost."""
    used = []
    with suppress(sqlite3.Error), closing(sqlite3.connect(live)) as present:
        used = present.execute("SELECT name, seq FROM sqlite_sequence").fetchall()
    with connection.cursor() as cursor:
        for table, last in used:
            cursor.execute("UPDATE sqlite_sequence SET seq = max(seq, %s) WHERE name = %s", [last, table])
            if not cursor.rowcount:
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
