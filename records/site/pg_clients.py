"""Find and run PostgreSQL's client programs. Those of the server's own version come first."""

import glob
import os
import re
import shutil
import subprocess
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from django.db import connection

from records.db import pooled
from records.guard.answers import Invalid

# Where Debian, Red Hat and Homebrew put each version, off the PATH.
USUAL_PLACES = ["/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/opt/homebrew/opt/postgresql@*/bin"]

Heed = Callable[[], None]  # Called often during long work, which it ends by raising.


def go_on() -> None:
    """The `Heed` of work that nobody calls off."""


@dataclass(frozen=True)
class Client:
    path: str
    version: int


def server_version() -> int:
    return int(connection.pg_version) // 10_000  # type: ignore[attr-defined]


def installed(program: str) -> list[Client]:
    """The best first: the server's version, then newer ones, then older."""
    folders = [*os.get_exec_path(), *(folder for place in USUAL_PLACES for folder in glob.glob(place))]
    paths = dict.fromkeys(filter(None, (shutil.which(program, path=folder) for folder in folders)))
    found, wanted = [Client(path, _version(path)) for path in paths], server_version()
    if not found:
        raise Invalid({"file": f"{program} was not found. {advice()}"})
    return sorted(found, key=lambda client: (client.version < wanted, abs(client.version - wanted)))


def _version(path: str) -> int:
    said = subprocess.run([path, "--version"], capture_output=True, text=True, errors="replace").stdout
    return int(number[1]) if (number := re.search(r"\(PostgreSQL\) (\d+)", said)) else 0


def advice() -> str:
    version = server_version()
    return f"Install the client programs of PostgreSQL {version} (on Debian, postgresql-client-{version})."


def address() -> tuple[list[str], dict[str, str]]:
    """The arguments that reach the database, and an environment: other users cannot read a password there."""
    command, secrets = connection.client.settings_to_cmd_args_env(connection.settings_dict, [])
    return list(command[1:]), os.environ | (secrets or {})


def run(program: str, *arguments: str, connect: bool = True, heed: Heed = go_on) -> str:
    """What it printed. A pooler's shared connections are left as they were."""
    target, environment = address()
    clients = installed(program)
    with ExitStack() as stack:
        if program == "pg_dump":
            connection.ensure_connection()
            if not getattr(connection, "direct", False):
                target = [stack.enter_context(pooled.one_transaction())]
        # Only a newer client can read a newer client's file, and reading one twice does no harm.
        for client in clients[:1] if connect else clients:
            command = [client.path, *arguments, *(target if connect else [])]
            done = _finished(command, environment, heed)
            if not done.returncode:
                return done.stdout
    raise Invalid({"file": f"{program} failed: {in_brief(done.stderr)}"})


def _finished(
    command: list[str], environment: dict[str, str], heed: Heed
) -> subprocess.CompletedProcess[str]:
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, errors="replace"
    ) as process:
        try:
            while True:
                heed()
                with suppress(subprocess.TimeoutExpired):
                    printed, complaint = process.communicate(timeout=0.2)
                    return subprocess.CompletedProcess(command, process.returncode, printed, complaint)
        finally:
            process.kill()


def in_brief(complaint: str) -> str:
    return " ".join(complaint.split())[-300:]
