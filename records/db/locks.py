"""A lock among every process that uses the database, on any machine. It ends when its process does."""

import fcntl
import math
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import IO

import psycopg
from django.conf import settings
from django.db import connection


class Held(Exception):
    """Another has the lock, and went on having it."""


@contextmanager
def exclusive(name: str, patience: float = math.inf) -> Iterator[None]:
    """It waits so many seconds, and then raises Held."""
    if connection.vendor != "postgresql":
        with open(settings.DATA_DIR / f"{name}.lock", "w") as file:
            _wait(partial(_file_taken, file), patience)
            yield
        return
    # Held by a transaction, on a connection of its own: behind PgBouncer a session can hold nothing.
    with connection.wrap_database_errors:
        holder = psycopg.connect(**connection.get_connection_params())
    with closing(holder):
        with connection.wrap_database_errors:
            # One that waited in the server would keep a pooled connection from the one at work.
            _wait(partial(_taken, holder, zlib.crc32(f"counterfoil {name}".encode())), patience)
            holder.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        yield


def _wait(taken: Callable[[], bool], patience: float) -> None:
    deadline = time.monotonic() + patience
    while not taken():
        if time.monotonic() > deadline:
            raise Held
        time.sleep(0.1)


def _file_taken(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _taken(holder: psycopg.Connection, key: int) -> bool:
    if holder.execute("SELECT pg_try_advisory_xact_lock(%s)", [key]).fetchone() == (True,):
        return True
    holder.rollback()
    return False
