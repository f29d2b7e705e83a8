"""A lock among every process that uses the database, on any machine. It ends when its process does."""

import fcntl
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager

import psycopg
from django.conf import settings
from django.db import connection


@contextmanager
def exclusive(name: str) -> Iterator[None]:
    if connection.vendor != "postgresql":
        with open(settings.DATA_DIR / f"{name}.lock", "w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
        return
    # Held by a transaction, on a connection of its own: behind PgBouncer a session can hold nothing.
    with connection.wrap_database_errors:
        holder = psycopg.connect(**connection.get_connection_params())
    with closing(holder):
        with connection.wrap_database_errors:
            # One that waited in the server would keep a pooled connection from the one at work.
            while not _taken(holder, zlib.crc32(f"counterfoil {name}".encode())):
                holder.rollback()
                time.sleep(0.2)
            holder.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        yield


def _taken(holder: psycopg.Connection, key: int) -> bool:
    return holder.execute("SELECT pg_try_advisory_xact_lock(%s)", [key]).fetchone() == (True,)
