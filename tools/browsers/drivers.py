"""Start Firefox and WebKit as Debian ships them. Playwright drives only its own builds of these."""

import json
import os
import signal
import socket
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from tools import programs
from tools.site import eventually, free_port, listening

PATIENCE = 60

# Marionette turns off more of the same by itself, but only once Firefox has started.
QUIET_FIREFOX = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
    "network.proxy.type": 1,
    "network.trr.mode": 5,
    "toolkit.telemetry.enabled": False,
}


class DriverError(Exception):
    pass


@dataclass(frozen=True)
class Browser:
    version: str
    open: Callable[[str], Any]
    run: Callable[[str], Any]  # The body of a function.


@contextmanager
def _scratch() -> Iterator[tuple[Path, int]]:
    """A home, and a port that refuses every connection: as the proxy, it keeps a browser on loopback."""
    with tempfile.TemporaryDirectory(prefix="counterfoil-") as home, socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))
        yield Path(home), dead_end.getsockname()[1]


@contextmanager
def _running(command: list[str | Path], home: Path, port: int, **settings: str) -> Iterator[None]:
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": str(home), **settings}
    with open(home / "log", "wb") as log:
        process = subprocess.Popen(command, env=env, stdout=log, stderr=log, start_new_session=True)
    try:
        eventually(lambda: listening(port) or process.poll() is not None, PATIENCE)
        if process.poll() is not None:
            raise DriverError((home / "log").read_text()[-2000:])
        yield
    finally:
        # Asked first, so that Xvfb removes its lock.
        for ending in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, ending)
                process.wait(5)


class Marionette:
    """Firefox's own protocol, since Debian has no geckodriver. A message is its length, a colon and JSON."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection, self.incoming = connection, connection.makefile("rb")
        self._read()  # Its greeting.

    def call(self, command: str, **parameters: object) -> Any:
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.connection.sendall(b"%d:%s" % (len(message), message))
        _, _, error, answer = self._read()
        if error:
            raise DriverError(error["message"])
        return answer

    def _read(self) -> Any:
        length = b""
        while (byte := self.incoming.read(1)).isdigit():
            length += byte
        if not length:
            raise DriverError("Firefox closed the connection.")
        return json.loads(self.incoming.read(int(length)))


@contextmanager
def firefox() -> Iterator[Browser]:
    program, port = programs.FIREFOX.require(), free_port()
    with _scratch() as (home, dead_end):
        preferences = QUIET_FIREFOX | {"marionette.port": port}
        for scheme in ("http", "ssl"):
            preferences |= {f"network.proxy.{scheme}": "127.0.0.1", f"network.proxy.{scheme}_port": dead_end}
        lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items()]
        (home / "user.js").write_text("".join(lines))
        with (
            _running([program, "--headless", "--marionette", "--no-remote", "--profile", home], home, port),
            socket.create_connection(("127.0.0.1", port), PATIENCE) as connection,
        ):
            call = Marionette(connection).call
            yield Browser(
                call("NewSession")["capabilities"]["browserVersion"],
                open=lambda url: call("Navigate", url=url),
                run=lambda script: call("ExecuteScript", script=script, args=[])["value"],
            )


@contextmanager
def webkit() -> Iterator[Browser]:
    port = free_port()
    command: list[str | Path] = [programs.XVFB.require(), "-a", programs.WEBKIT.require(), f"--port={port}"]
    with (
        _scratch() as (home, dead_end),
        _running(command, home, port),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE, trust_env=False) as driver,
    ):

        def call(path: str, **parameters: object) -> Any:
            answer = driver.post(path, json=parameters)
            if answer.is_error:
                raise DriverError(answer.text)
            return answer.json()["value"]

        nowhere = f"127.0.0.1:{dead_end}"
        proxy = {"proxyType": "manual", "httpProxy": nowhere, "sslProxy": nowhere, "noProxy": ["127.0.0.1"]}
        started = call("/session", capabilities={"alwaysMatch": {"proxy": proxy}})
        session = f"/session/{started['sessionId']}"
        yield Browser(
            started["capabilities"]["browserVersion"],
            open=lambda url: call(f"{session}/url", url=url),
            run=lambda script: call(f"{session}/execute/sync", script=script, args=[]),
        )


BROWSERS = {"firefox": firefox, "webkit": webkit}
