"""Transactions whose waits are bounded, alike on both databases."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from multiprocessing.synchronize import Lock
from typing import Any

import psycopg.errors
from django.db import Error, InterfaceError, OperationalError, connections, transaction

LOCK_WAIT_MS = 5000

# SQLite's writers wait by sleeping and trying again, which starves some. So a process's threads queue here.
_turn: Any = threading.Lock()
_unhurried_turn = threading.Lock()


class _NoTurn(OperationalError):
    pass


@contextmanager
def bounded(wait_ms: int | None = None) -> Iterator[None]:
    """An outermost transaction that waits no longer than this for any lock."""
    connection, wait_ms = connections["default"], wait_ms or LOCK_WAIT_MS
    if connection.vendor == "postgresql":
        with transaction.atomic(durable=True), connection.cursor() as cursor:
            cursor.execute(
                f"SET LOCAL lock_timeout = {wait_ms:d}"
            )  # LOCAL, for PgBouncer shares connections.
            yield
        return
    with sqlite_turn(wait_ms) as deadline, sqlite_begun(deadline):
        yield


@contextmanager
def sqlite_turn(wait_ms: int | None = None) -> Iterator[float]:
    """Be this process's only writer. It gives the time at which the wait is used up."""
    seconds = (wait_ms or LOCK_WAIT_MS) / 1000
    deadline = time.monotonic() + seconds
    if not _turn.acquire(timeout=seconds):
        raise _NoTurn("database is locked")
    try:
        yield deadline
    finally:
        _turn.release()


@contextmanager
def sqlite_begun(deadline: float) -> Iterator[None]:
    """An outermost transaction, for the thread whose turn it is."""
    connection = connections["default"]
    with ExitStack() as stack:
        stack.callback(_sqlite_wait, connection, LOCK_WAIT_MS)
        # Left to itself SQLite sleeps longer at each try, and the lock would mostly lie idle.
        _sqlite_wait(connection, 1)
        while not connection.in_atomic_block:
            try:
                stack.enter_context(transaction.atomic(durable=True))
            except OperationalError as error:
                if not timed_out(error) or time.monotonic() > deadline:
                    raise
        yield


def queue_at(turn: Lock) -> None:
    """From now on, take turns at SQLite with the other processes that have this lock.

    A turn includes the checkpoint that follows a long commit. So saves find SQLite's lock free meanwhile,
    and its log can start again, which it never could if one of them were always writing.
    """
    global _turn
    _turn = turn


@contextmanager
def unhurried() -> Iterator[None]:
    """`bounded`, for one of many in a row that nobody is waiting for.

    SQLite has one write lock, so afterwards it is left free for as long as it was held. A process's
    threads share that allowance.
    """
    if connections["default"].vendor == "postgresql":
        with bounded():
            yield
        return
    with _unhurried_turn:
        with bounded():
            began = time.monotonic()
            yield
        time.sleep(time.monotonic() - began)


def _sqlite_wait(connection: Any, wait_ms: int) -> None:
    connection.ensure_connection()
    connection.connection.execute(f"PRAGMA busy_timeout = {wait_ms:d}")


def one_statement(wait_ms: int | None = None) -> AbstractContextManager[None]:
    """`bounded`, for what is a single statement on PostgreSQL. Inside a transaction it is part of that."""
    connection = connections["default"]
    # A connection that is ours alone has its lock_timeout already, so there is no need to BEGIN.
    if connection.in_atomic_block or getattr(connection, "direct", False):
        return nullcontext()
    return bounded(wait_ms)


def unsettled(error: BaseException | None) -> bool:
    """Whether the database was out of reach, busy or out of room. Any other error is a fault of ours."""
    cause = error and error.__cause__
    if isinstance(cause, sqlite3.OperationalError):  # SQLite calls a mistake in a statement that too.
        return getattr(cause, "sqlite_errorname", "") != "SQLITE_ERROR"
    if isinstance(cause, psycopg.errors.ReadOnlySqlTransaction):  # A standby, before it is promoted.
        return True
    return isinstance(error, OperationalError | InterfaceError)


def in_brief(error: Exception) -> str:
    return " ".join(str(error).split())[:200]


def timed_out(error: Error) -> bool:
    """Whether the transaction gave up on a lock."""
    cause = error.__cause__
    if isinstance(cause, sqlite3.Error):
        return getattr(cause, "sqlite_errorname", "").startswith("SQLITE_BUSY")
    return isinstance(error, _NoTurn) or isinstance(
        cause, psycopg.errors.LockNotAvailable | psycopg.errors.DeadlockDetected
    )


@contextmanager
def snapshot() -> Iterator[None]:
    """See the database as it stands now, for many queries, without making any writer wait."""
    # Not `atomic`, which takes SQLite's write lock.
    connection = connections["default"]
    postgres = connection.vendor == "postgresql"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" if postgres else "BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
