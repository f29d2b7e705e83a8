"""A throwaway PostgreSQL on loopback, and a PgBouncer in front of one."""

import os
import shutil
import subprocess
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from tools import programs
from tools.site import eventually, free_port, listening

OWNER = "nobody" if os.geteuid() == 0 else None  # PostgreSQL will not run as root.


class Cluster:
    def __init__(self, home: Path, options: str) -> None:
        self.home, self.options, self.port = home, options, free_port()
        self.programs = programs.POSTGRES.require().resolve().parent
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"

    def run(self, program: str, *arguments: str, check: bool = True) -> None:
        command = [str(self.programs / program), "-D", str(self.home / "db"), *arguments]
        subprocess.run(command, user=OWNER, cwd=self.home, check=check, stdout=subprocess.DEVNULL)

    def start(self) -> None:
        options = f"-p {self.port} -k {self.home} -h 127.0.0.1 {self.options}"
        self.run("pg_ctl", "-w", "-l", str(self.home / "log"), "-o", options, "start")

    def stop(self) -> None:
        """With no checkpoint, as in a crash."""
        if (self.home / "db/postmaster.pid").exists():
            self.run("pg_ctl", "-w", "-m", "immediate", "stop", check=False)


@contextmanager
def cluster(options: str = "", standby_of: Cluster | None = None) -> Iterator[Cluster]:
    with tempfile.TemporaryDirectory(prefix="counterfoil-pg-") as home:
        if OWNER:
            shutil.chown(home, OWNER)
        server = Cluster(Path(home), options)
        if standby_of:
            server.run(
                "pg_basebackup", "--write-recovery-conf", "--checkpoint=fast", f"--dbname={standby_of.url}"
            )
        else:
            server.run("initdb", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--no-locale", "--no-sync")
        try:
            server.start()
            yield server
        finally:
            server.stop()


def new_database(server_url: str) -> str:
    name = f"site_{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
    return f"{server_url.rpartition('/')[0]}/{name}"


@contextmanager
def pgbouncer(url: str, size: int) -> Iterator[int]:
    """Its port. It pools by transaction, with so many connections to each database of that server."""
    server, port = urlsplit(url), free_port()
    password = f"password={server.password}" if server.password else ""
    with tempfile.NamedTemporaryFile("w", suffix=".ini") as settings:
        Path(settings.name).chmod(0o644)  # For OWNER.
        Path(settings.name).write_text(f"""[databases]
* = host={server.hostname} port={server.port or 5432} user={server.username} {password}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = {size}
server_login_retry = 1
""")
        command = [str(programs.PGBOUNCER.require()), "--quiet", settings.name]
        with subprocess.Popen(command, user=OWNER) as process:
            try:
                eventually(lambda: listening(port))
                yield port
            finally:
                process.kill()
