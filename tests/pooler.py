"""The real PgBouncer, in transaction mode, in front of a site's database."""

import os
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from tools import postgres, programs

on_postgresql = pytest.mark.skipif(not os.environ.get("TEST_DATABASE_URL"), reason="for PostgreSQL only")
needs_pgbouncer = pytest.mark.skipif(not programs.PGBOUNCER.find(), reason=programs.PGBOUNCER.advice())


@contextmanager
def pooled(url, size=3):
    """The same database's address through it."""
    server = urlsplit(url)
    with postgres.pgbouncer(url, size) as port:
        yield f"postgres://{server.username}@127.0.0.1:{port}{server.path}"
