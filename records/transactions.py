"""Transactions whose waits are bounded, alike on both databases."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg.errors
from django.db import Error, connection, transaction

LOCK_WAIT_MS = 5000


@contextmanager
def bounded(wait_ms: int | None = None) -> Iterator[None]:
    """An outermost transaction that waits no longer than this for any lock."""
    wait_ms = wait_ms or LOCK_WAIT_MS
    if connection.vendor == "postgresql":
        with transaction.atomic(durable=True):
            _run(f"SET LOCAL lock_timeout = {wait_ms:d}")  # LOCAL, for PgBouncer shares connections.
            yield
    else:
        _run(f"PRAGMA busy_timeout = {wait_ms:d}")
        try:
            with transaction.atomic(durable=True):
                yield
        finally:
            _run(f"PRAGMA busy_timeout = {LOCK_WAIT_MS:d}")


def timed_out(error: Error) -> bool:
    """Whether the transaction gave up on a lock, and so certainly did not commit."""
    cause = error.__cause__
    if isinstance(cause, sqlite3.Error):
        return getattr(cause, "sqlite_errorname", "").startswith("SQLITE_BUSY")
    return isinstance(cause, psycopg.errors.LockNotAvailable | psycopg.errors.DeadlockDetected)


def _run(statement: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement)
