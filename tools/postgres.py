"""A throwaway PostgreSQL on loopback."""

import os
import shutil
import subprocess
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tools import programs
from tools.site import free_port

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
