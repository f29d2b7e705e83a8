"""Fill an empty PostgreSQL schema from a backup, inside the caller's transaction.

Migrations make the tables, and only rows come from the file. So none of a dump's own statements is run.
"""

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from records.db import keyset
from records.models import Photo
from records.photos import album
from records.site import pg_clients
from records.site.replacement import sides
from records.site.replacement.sides import Migrations

_ENCODING = re.compile(rb"SET client_encoding = ('\w+');\n")
_COPY = re.compile(rb'COPY \S+\.(\S+) (\([\w", ]+\)) FROM stdin;\n')


def unpacked(path: Path, script: Path) -> Migrations:
    """Write a dump's rows to `script`, which proves it whole. Returns the migrations that it had."""
    pg_clients.run("pg_restore", "--data-only", f"--file={script}", "--", str(path), connect=False)
    applied = {
        (app, name)
        for table, _, lines in _blocks(script)
        if table == "django_migrations"
        for _, app, name, _ in (line.decode().split("\t") for line in lines)
    }
    sides.check_release(applied, path)
    return applied


def from_script(script: Path, applied: Migrations) -> None:
    latest_of_each_app = dict(sorted(applied))
    _migrate(list(latest_of_each_app.items()))
    tables = _emptied(connection.introspection.table_names())
    with connection.cursor() as cursor, connection.wrap_database_errors:
        for table, statement, lines in _blocks(script):
            if table in tables:
                with cursor.copy(statement) as copy:
                    for line in lines:
                        copy.write(line)
    _migrate()


def from_sqlite(copy: Path) -> None:
    _migrate()
    models = [model for app in ("accounts", "records") for model in apps.get_app_config(app).get_models()]
    _emptied([model._meta.db_table for model in models])
    with sides.connected("backup", {"ENGINE": "django.db.backends.sqlite3", "NAME": copy}):
        call_command("migrate", database="backup", verbosity=0, skip_checks=True)
        for model in models:
            batches = album.batches if model is Photo else keyset.batches
            for rows in batches(model._base_manager.using("backup")):
                model._base_manager.using("default").bulk_create(rows)


def _blocks(script: Path) -> Iterator[tuple[str, str, Iterator[bytes]]]:
    """Each table's name, the statement that loads it, and its rows."""
    encoding = "'UTF8'"
    with script.open("rb") as file:
        for line in file:
            if stated := _ENCODING.fullmatch(line):
                encoding = stated[1].decode()
            elif start := _COPY.fullmatch(line):
                table, columns = start[1].decode(), start[2].decode()
                rows = takewhile(lambda row: row != b"\\.\n", file)
                yield table, f"COPY {table} {columns} FROM STDIN (ENCODING {encoding})", rows
                for _unread in rows:
                    pass


def _migrate(targets: list[tuple[str, str]] | None = None) -> None:
    # They share one transaction, and PostgreSQL alters no table that has checks pending.
    executor = MigrationExecutor(connection, lambda *progress: connection.check_constraints())
    executor.migrate(targets or executor.loader.graph.leaf_nodes())


def _emptied(tables: list[str]) -> list[str]:
    """A migration may have added rows."""
    connection.cursor().execute(f"TRUNCATE {', '.join(tables)}")
    return tables
