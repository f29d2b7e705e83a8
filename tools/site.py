"""An installation of Counterfoil, run as real processes on loopback."""

import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

import psycopg

from tools import programs

T = TypeVar("T")
ROOT = Path(__file__).resolve().parent.parent
PASSWORD = "a-generated-passphrase-71"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def eventually(probe: Callable[[], T], seconds: float = 60, pause: float = 0.05) -> T:
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{probe} was still false after {seconds} s")
        time.sleep(pause)
    return found


class Site:
    def __init__(self, home: Path, database_url: str = "", **settings: str) -> None:
        self.home, self.port = home, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.database_url, self.sqlite = database_url, home / "data/counterfoil.sqlite3"
        self.command = [sys.executable, "-m", "counterfoil"]
        self.processes: list[subprocess.Popen[bytes]] = []
        self.log = home / f"{self.port}.log"
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("COUNTERFOIL_", "DJANGO_"))
        }
        self.env = inherited | {
            "DJANGO_SETTINGS_MODULE": "counterfoil.settings",
            "DATABASE_URL": database_url,
            "COUNTERFOIL_DATA_DIR": str(home / "data"),
            "COUNTERFOIL_PASSWORD": PASSWORD,
            "COUNTERFOIL_TIME_ZONE": "Africa/Nairobi",
            **settings,
        }

    def attempt(self, *arguments: object, **settings: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [*self.command, *map(str, arguments)],
            env=self.env | settings,
            cwd=self.home,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8-sig",
            timeout=900,
        )

    def run(self, *arguments: object) -> str:
        done = self.attempt(*arguments)
        if done.returncode:
            raise RuntimeError(f"{arguments[0]} failed: {done.stdout[-2000:]}{done.stderr[-2000:]}")
        return done.stdout

    def furnish(self, collectors: list[str], sources: int = 3) -> None:
        self.run("add_user", *collectors, "--role", "collector")
        self.run("add_type", "milk", "--name", "Milk", "--unit", "L", "--decimals", 2)
        rows = "".join(f"{n:05},Generated farm {n}\n" for n in range(1, sources + 1))
        (self.home / "sources.csv").write_text(f"code,name\n{rows}")
        self.run("import_sources", "sources.csv")

    def seed(self, collectors: int, sources: int, records: int, *options: str) -> list[dict[str, str]]:
        """Generated data. Returns each collector's ids and credentials, then an admin's."""
        command = [sys.executable, "-m", "tools.seed", *map(str, (collectors, sources, records)), *options]
        return list(json.loads(subprocess.check_output(command, env=self.env, cwd=ROOT)))

    def query(self, statement: str) -> list[Any]:
        if self.database_url:
            with psycopg.connect(self.database_url, autocommit=True) as server:
                return cursor.fetchall() if (cursor := server.execute(statement)).description else []
        with closing(sqlite3.connect(self.sqlite, timeout=60, isolation_level=None)) as file:
            return file.execute(statement).fetchall()

    def bytes_stored(self) -> int:
        if self.database_url:
            return int(self.query("SELECT pg_database_size(current_database())")[0][0])
        return self.sqlite.stat().st_size

    def family(self) -> list[tuple[int, int, int, str]]:
        """The id, parent, memory in MB and command of each process that this site started."""
        listing = subprocess.check_output(
            [programs.PS.require(), "-Aww", "-o", "pgid=,pid=,ppid=,rss=,args="], text=True
        )
        rows = (line.split(maxsplit=4) for line in listing.splitlines())
        groups = {process.pid for process in self.processes}
        return [
            (int(row[1]), int(row[2]), int(row[3]) // 1024, row[4]) for row in rows if int(row[0]) in groups
        ]

    def largest_process(self) -> int:
        return max(memory for _, _, memory, _ in self.family())

    def spawn(self, command: list[str]) -> subprocess.Popen[bytes]:
        with open(self.log, "ab") as log:
            process = subprocess.Popen(
                command, env=self.env, cwd=self.home, stdout=log, stderr=log, start_new_session=True
            )
        self.processes.append(process)
        return process

    def serve(self, *options: str) -> subprocess.Popen[bytes]:
        process = self.spawn([*self.command, "serve", "--bind", f"127.0.0.1:{self.port}", *options])
        eventually(lambda: self.healthy() or process.poll() is not None, 180)
        if process.poll() is not None:
            raise RuntimeError(self.log.read_text()[-2000:])
        return process

    def healthy(self) -> bool:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with suppress(OSError), direct.open(f"{self.url}/healthz", timeout=5):
            return True
        return False

    def kill(self) -> None:
        """End what this site started, with no chance to clean up."""
        while self.processes:
            process = self.processes.pop()
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        eventually(lambda: not listening(self.port))
