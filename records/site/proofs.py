"""Show that a backup could be restored, when it is made and not when it is needed."""

import re
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from django.db import connection

from records.guard.answers import Invalid
from records.site import pg_clients

# Above this many bytes the rows are read and not loaded, lest a second copy fill the server's disk.
LOADED_UP_TO = 2**30

# Lines of `pg_restore --list`. No sequence is among them: setting one is never rolled back.
_PART = re.compile(
    r"\d+; \d+ \d+ (?P<kind>TABLE DATA|TABLE|CONSTRAINT|FK CONSTRAINT|INDEX) (?P<schema>\S+) (?P<name>\S+)"
)


def check(file: Path) -> None:
    if connection.vendor == "postgresql":
        _check_dump(file.resolve())
    else:
        _check_sqlite(file)


def _refusal(why: str) -> Invalid:
    return Invalid({"file": f"The backup could not have been restored, so it was not kept: {why}"})


def _check_sqlite(file: Path) -> None:
    try:
        with closing(sqlite3.connect(f"{file.resolve().as_uri()}?immutable=1", uri=True)) as copy:
            [verdict] = copy.execute("PRAGMA integrity_check(1)").fetchone()
            copy.execute("SELECT 1 FROM django_migrations, records_event LIMIT 1")
    except sqlite3.Error as error:
        verdict = str(error)
    if verdict != "ok":
        raise _refusal(f"the database is damaged ({pg_clients.in_brief(verdict)}).")


def _check_dump(file: Path) -> None:
    """Read all of it, then load it into temporary tables, with their keys, and roll that back."""
    pg_clients.run("pg_restore", "--file=/dev/null", "--", str(file), connect=False)
    listing = pg_clients.run("pg_restore", "--list", "--", str(file), connect=False)
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT current_schema(), has_database_privilege(current_database(), 'TEMPORARY'),
            pg_database_size(current_database())"""
        )
        schema, allowed, size = cursor.fetchone()
    ours = _our_parts(listing, schema)
    if not any(part["kind"] == "TABLE DATA" and part["name"] == "records_event" for part in ours):
        raise _refusal("Counterfoil's tables are not in it.")
    parts = [part for part in ours if allowed and (size <= LOADED_UP_TO or part["kind"] != "TABLE DATA")]
    with tempfile.NamedTemporaryFile("w", dir=file.parent) as chosen:
        chosen.writelines(f"{part[0]}\n" for part in parts)
        chosen.flush()
        _rehearse(file, chosen.name, schema)


def _our_parts(listing: str, schema: str) -> list[re.Match[str]]:
    """Of the indexes only the unique ones, since no other can refuse a row."""
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT tablename, indexname FROM pg_indexes WHERE schemaname = current_schema()
            AND tablename ~ '^(accounts_|records_|django_migrations$)' AND indexdef ~ '^CREATE UNIQUE'"""
        )
        names = {name for row in cursor.fetchall() for name in row}
    parts = filter(None, map(_PART.match, listing.splitlines()))
    return [part for part in parts if part["schema"] == schema and part["name"] in names]


def _rehearse(file: Path, parts: str, schema: str) -> None:
    unpacker, psql = (pg_clients.installed(program)[0] for program in ("pg_restore", "psql"))
    target, environment = pg_clients.address()
    unpack = [unpacker.path, "--no-owner", "--no-tablespaces", f"--use-list={parts}", "--file=-", f"{file}"]
    load = [psql.path, "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse", *target]
    with tempfile.TemporaryFile(dir=file.parent) as said:
        with (
            suppress(BrokenPipeError),  # psql stops at the first error, and has said what it was.
            subprocess.Popen(unpack, stdout=subprocess.PIPE, stderr=said) as script,
            subprocess.Popen(
                load, env=environment, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=said
            ) as loader,
        ):
            assert script.stdout and loader.stdin
            loader.stdin.writelines(_as_rehearsal(script.stdout, schema))
        said.seek(0)
        complaint = pg_clients.in_brief(said.read().decode(errors="replace"))
    if loader.wait() or script.wait():
        if unpacker.version != (server := pg_clients.server_version()):
            complaint += f". The client is version {unpacker.version} and the server {server}. "
            complaint += pg_clients.advice()
        raise _refusal(complaint)


def _as_rehearsal(script: Iterable[bytes], schema: str) -> Iterator[bytes]:
    qualified = re.compile(rb'(?<= )"?%s"?\.' % re.escape(schema.encode()))
    in_rows = False
    yield b"BEGIN;\n"
    for line in script:
        yield line if in_rows else qualified.sub(b"pg_temp.", line)
        in_rows = line != b"\\.\n" if in_rows else line.startswith(b"COPY ")
    yield b"ROLLBACK;\n"
