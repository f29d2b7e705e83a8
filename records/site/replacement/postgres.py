"""On PostgreSQL a backup is made ready in a schema of its own, then moved in, all in one transaction.

Nothing here outlasts that transaction, so it is safe through PgBouncer, and a kill leaves no trace.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from django.db import connection, transaction

ASIDE = "counterfoil_restoring"
OURS = ("accounts_", "records_")  # A later release may have added tables that this one does not know.

_SETTINGS = {
    "search_path": ASIDE,
    "lock_timeout": "'60s'",
    "statement_timeout": "0",
    "idle_in_transaction_session_timeout": "0",
    # If this machine vanishes, the server finds out and opens the site again.
    "tcp_keepalives_idle": "30",
    "tcp_keepalives_interval": "5",
}
_TURN_AWAY = (
    "SELECT pg_cancel_backend(pid) FROM pg_locks WHERE NOT granted AND %s = ANY(pg_blocking_pids(pid))"
)


def replace(load: Callable[[], None], *, keep: Callable[[], None], carry_over: Callable[[], None]) -> None:
    """Nobody else can write from before `keep` until what `load` made is in place."""
    with transaction.atomic(), connection.cursor() as cursor:
        home = _one(cursor, "SELECT quote_ident(current_schema())")
        for name, value in _SETTINGS.items():
            cursor.execute(f"SET LOCAL {name} = {value}")
        cursor.execute(f"CREATE SCHEMA {ASIDE}")
        load()
        connection.check_constraints()
        new = _tables(cursor, ASIDE)
        cursor.execute(f"ANALYZE {', '.join(new)}")
        old = [f"{home}.{name}" for name in _tables(cursor, home) if name in new or name.startswith(OURS)]
        with _turning_away(_one(cursor, "SELECT pg_backend_pid()")):
            if old:
                cursor.execute(f"LOCK {', '.join(old)} IN EXCLUSIVE MODE")  # Reading goes on.
            keep()
            _skip_used_ids(cursor, new, home)
            carry_over()
            connection.check_constraints()
            if old:
                cursor.execute(f"DROP TABLE {', '.join(old)} CASCADE")
            _move(cursor, new, home)
    connection.close()


def _one(cursor: Any, statement: str, *values: Any) -> Any:
    cursor.execute(statement, values)
    return cursor.fetchone()[0]


def _tables(cursor: Any, schema: str) -> list[str]:
    cursor.execute(
        "SELECT quote_ident(relname) FROM pg_class WHERE relnamespace = %s::regnamespace AND relkind = 'r'",
        [schema],
    )
    return sorted(name for (name,) in cursor.fetchall())


@contextmanager
def _turning_away(ours: int) -> Iterator[None]:
    """Whoever waits for us is told to send again. Left waiting, they could fill a pool or deadlock."""
    done = threading.Event()

    def watch() -> None:
        # Another role's statements may not be ours to cancel. Each of those has a limit of its own.
        while not done.wait(0.05):
            with suppress(psycopg.Error), other.transaction():
                other.execute(_TURN_AWAY, [ours])

    # In one transaction, so that a pooler keeps a connection for it.
    with psycopg.connect(**connection.get_connection_params()) as other, other.transaction():
        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()


def _skip_used_ids(cursor: Any, tables: list[str], home: str) -> None:
    """An open page, or a request under way, may still name a row that is lost."""
    cursor.execute(
        "SELECT sequencename, last_value FROM pg_sequences WHERE quote_ident(schemaname) = %s", [home]
    )
    used = dict(cursor.fetchall())
    for table in tables:
        for sequence in connection.introspection.get_sequences(cursor, table):
            name, column = sequence["name"], sequence["column"]
            cursor.execute(
                f"SELECT setval(%s, greatest(max({column}), %s)) FROM {table}", [name, used.get(name)]
            )


def _move(cursor: Any, tables: list[str], home: str) -> None:
    """A table takes its indexes, triggers and sequences with it."""
    for table in tables:
        cursor.execute(f"ALTER TABLE {table} SET SCHEMA {home}")
    cursor.execute(
        "SELECT oid::regprocedure::text FROM pg_proc WHERE pronamespace = %s::regnamespace", [ASIDE]
    )
    for (function,) in cursor.fetchall():
        cursor.execute(f"DROP FUNCTION IF EXISTS {home}.{function} CASCADE")
        cursor.execute(f"ALTER FUNCTION {function} SET SCHEMA {home}")
    cursor.execute(f"DROP SCHEMA {ASIDE}")
