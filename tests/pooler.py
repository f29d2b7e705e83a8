"""The real PgBouncer, in transaction mode, in front of a site's database."""

import os
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tools import postgres, programs
from tools.site import eventually, free_port

on_postgresql = pytest.mark.skipif(not os.environ.get("TEST_DATABASE_URL"), reason="for PostgreSQL only")
needs_pgbouncer = pytest.mark.skipif(not programs.PGBOUNCER.find(), reason=programs.PGBOUNCER.advice())


@contextmanager
def pooled(url, size=3):
    """The same database's address through it."""
    server, port = urlsplit(url), free_port()
    password = f"password={server.password}" if server.password else ""

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with tempfile.NamedTemporaryFile("w", suffix=".ini") as settings:
        Path(settings.name).chmod(0o644)
        Path(settings.name).write_text(f"""[databases]
* = host={server.hostname} port={server.port or 5432} user={server.username} {password}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = {size}
""")
        command = [programs.PGBOUNCER.require(), "--quiet", settings.name]
        with subprocess.Popen(command, user=postgres.OWNER) as process:
            try:
                eventually(listening)
                yield f"postgres://{server.username}@127.0.0.1:{port}{server.path}"
            finally:
                process.kill()
