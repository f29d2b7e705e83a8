"""An installation of Counterfoil, run as real processes on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
PASSWORD = "a-generated-passphrase-71"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def eventually(probe: Callable[[], T], seconds: float = 60) -> T:
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{probe} was still false after {seconds} s")
        time.sleep(0.05)
    return found


class Site:
    def __init__(self, home: Path, database_url: str = "", **settings: str) -> None:
        self.home, self.port = home, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [sys.executable, "-m", "counterfoil"]
        self.processes: list[subprocess.Popen[bytes]] = []
        self.log = home / f"{self.port}.log"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("COUNTERFOIL_")}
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
        eventually(self._port_is_free)

    def _port_is_free(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) != 0
