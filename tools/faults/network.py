"""A bad network, and retrying through it as the contract says."""

import http.client
import random
import re
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from tools.faults.ledger import Ledger

PATIENCE = 180  # Seconds of retrying one submission, after which the run fails.
FAULTS = {
    "": 85,
    "request dropped": 3,
    "request cut": 3,
    "request delayed": 1,
    "answer dropped": 5,
    "answer cut": 3,
}
RETRY = {409, 429, 503}


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: dict[str, str]
    body: bytes = b""
    if_old: bytes | None = None  # What a form sends when told that it is old, as one is that a restore lost.


class Reply(NamedTuple):
    location: str
    body: bytes


class Network:
    def __init__(self, ports: list[int], ledger: Ledger) -> None:
        self.ports, self.ledger, self.local = ports, ledger, threading.local()

    def send(self, request: Request, luck: random.Random, port: int = 0) -> Reply:
        """Until it succeeds. With no port, each try goes to any node."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            fault = luck.choices(list(FAULTS), list(FAULTS.values()))[0]
            to = port or luck.choice(self.ports)
            connections = vars(self.local).setdefault("connections", {})
            connection = connections.pop(to, None) or http.client.HTTPConnection("127.0.0.1", to, timeout=30)
            if fault:
                self.ledger.count(fault)
            try:
                reply = _exchange(connection, request, fault)
                body = reply.read() if reply else b""
            except (OSError, http.client.HTTPException):
                reply = None
                time.sleep(0.1)
            if not reply:
                connection.close()
                continue
            connections[to] = connection
            if reply.status < 400:
                return Reply(reply.headers.get("Location", ""), body)
            if reply.status == 410 and request.if_old and self.ledger.faults["restored"]:
                request = replace(request, body=request.if_old, if_old=None)
            elif reply.status not in RETRY:
                raise RuntimeError(
                    f"{request.path} answered {reply.status}: {re.sub(rb'<.*?>', b'', body)[:300]!r}"
                )
            self.ledger.count(f"answered {reply.status}")
            time.sleep(0.2)
        raise TimeoutError(f"{request.path} had no answer in {PATIENCE} s")


def _exchange(
    connection: http.client.HTTPConnection, request: Request, fault: str
) -> http.client.HTTPResponse | None:
    if fault == "request dropped":
        return None
    body = request.body
    connection.putrequest(request.method, request.path)
    for name, value in (request.headers | {"Content-Length": str(len(body))}).items():
        connection.putheader(name, value)
    connection.endheaders(body[:-2] if fault.startswith("request") else body)
    if fault == "request delayed":
        time.sleep(0.3)
        connection.send(body[-2:])
    elif fault:
        with suppress(OSError):
            if fault == "request cut":
                connection.sock.shutdown(socket.SHUT_WR)
            connection.sock.recv(40 if fault == "answer cut" else 1)  # The server has done all that it will.
        return None
    return connection.getresponse()
