"""Clients that retry as the contract tells them, by the form, the API and the phone's queue."""

import http.client
import json
import random
import re
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from urllib.parse import urlencode

from tools.faults.ledger import Ledger

CSRF = "x" * 32
PATIENCE = 180  # Seconds of retrying one submission, after which the run fails.
NETWORK = {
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
    path: str
    headers: dict[str, str]
    body: bytes | None = None
    if_old: bytes | None = None  # What a form sends when told that it is old, as one is that a restore lost.


class Clients:
    def __init__(
        self, ports: list[int], people: list[dict[str, str]], *, seed: str, stock: bool = False
    ) -> None:
        self.ports, self.people, self.seed, self.stock = ports, people, seed, stock
        self.ledger, self.lock, self.local = Ledger(), threading.Lock(), threading.local()
        self.sends: dict[str, Callable] = {}  # By the note.

    def run(
        self, count: int, *, meanwhile: Callable[[Callable[[], float]], None], lasting: float = 0
    ) -> None:
        """`meanwhile` is given a function that tells what share has been acknowledged.

        They are spread over at least `lasting` seconds.
        """
        luck, jobs, number, began = random.Random(self.seed), [], 0, time.monotonic()
        with ThreadPoolExecutor(12) as pool:
            while number < count:
                channel = "form" if self.stock else luck.choices(["form", "api", "phone"], [45, 45, 10])[0]
                size = min(count - number, luck.randint(2, 50)) if channel == "phone" else 1
                due = began + lasting * number / count
                jobs.append(pool.submit(self._submit, channel, range(number, number + size), due))
                number += size
            try:
                meanwhile(lambda: len(self.ledger.acknowledged) / count)
                for job in jobs:
                    job.result()
            finally:
                pool.shutdown(cancel_futures=True)

    def send_again(self, notes: set[str]) -> None:
        """Under the same keys, as after a restore."""
        with ThreadPoolExecutor(12) as pool:
            sends = {self.sends[note]: random.Random(note) for note in sorted(notes)}
            list(pool.map(lambda send: send(sends[send], 0), sends))

    def _submit(self, channel: str, numbers: range, due: float) -> None:
        time.sleep(max(0, due - time.monotonic()))
        luck = random.Random(f"{self.seed} {numbers.start}")
        person, contents = luck.choice(self.people), {}
        for number in numbers:
            # The quantity comes last, where a cut would leave a smaller one that is still valid.
            quantity, note = luck.randrange(100, 10**6), f"{self.seed} {number}"
            content = {
                "type": "1" if self.stock else "milk",
                "source": str(luck.randint(1, 50)),
                "note": note,
            }
            contents[f"{luck.getrandbits(128):032x}"] = content | {"quantity": str(quantity)}
            self.ledger.sent[note] = Decimal(quantity)
        send = getattr(self, f"_{channel}")(person, contents, luck)
        self.sends.update((content["note"], send) for content in contents.values())
        if len(self.ports) > 1 and luck.random() < 0.1:
            self._count("copies to both nodes")
            with ThreadPoolExecutor(len(self.ports)) as copies:
                list(
                    copies.map(
                        lambda port: send(random.Random(f"{self.seed} {numbers.start} {port}"), port),
                        self.ports,
                    )
                )
        else:
            send(luck, 0)

    def _form(self, person: dict[str, str], contents: dict, luck: random.Random) -> Callable:
        [content], cookies = contents.values(), {"Cookie": f"{person['cookies']}; csrftoken={CSRF}"}
        token = (
            ""
            if self.stock
            else self._until(Request("/records/new/", cookies), luck, 0, _location).split("/")[-2]
        )
        body = urlencode({"csrfmiddlewaretoken": CSRF, "token": token} | content).encode()
        headers = cookies | {"Content-Type": "application/x-www-form-urlencoded"}
        request = Request("/records/", headers, body, if_old=b"confirmed=yes&" + body)
        return lambda luck, port: self._acknowledge(content, self._until(request, luck, port, _location))

    def _api(self, person: dict[str, str], contents: dict, luck: random.Random) -> Callable:
        [(key, content)] = contents.items()
        headers = {
            "Authorization": f"Bearer {person['api_key']}",
            "Idempotency-Key": key,
            "Content-Type": "application/json",
        }
        request = Request("/api/v1/records", headers, json.dumps(content).encode())
        return lambda luck, port: self._acknowledge(content, self._until(request, luck, port, _location))

    def _phone(self, person: dict[str, str], contents: dict, luck: random.Random) -> Callable:
        now, headers = (
            int(time.time() * 1000),
            {"Cookie": person["cookies"], "Content-Type": "application/json"},
        )

        def send(luck: random.Random, port: int) -> None:
            waiting, deadline = dict(contents), time.monotonic() + PATIENCE
            while waiting and time.monotonic() < deadline:
                entries = [
                    {"key": key, "content": content, "saved_at": now} for key, content in waiting.items()
                ]
                request = Request(
                    "/phone/sync", headers, json.dumps({"owner": person["uuid"], "entries": entries}).encode()
                )
                for named in json.loads(self._until(request, luck, port, lambda reply, body: body.decode()))[
                    "entries"
                ]:
                    if named.get("state") == "accepted":
                        self._acknowledge(waiting.pop(named["key"]), named["url"])
                time.sleep(0.2 * bool(waiting))

        return send

    def _acknowledge(self, content: dict[str, str], address: str) -> None:
        with self.lock:
            self.ledger.acknowledged.setdefault(content["note"], set()).add(address.strip("/").split("/")[-1])

    def _count(self, fault: str) -> None:
        with self.lock:
            self.ledger.faults[fault] += 1

    def _until(self, request: Request, luck: random.Random, port: int, read: Callable[..., str]) -> str:
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            fault, to = (
                luck.choices(list(NETWORK), list(NETWORK.values()))[0],
                port or luck.choice(self.ports),
            )
            connections = vars(self.local).setdefault("connections", {})
            connection = connections.pop(to, None) or http.client.HTTPConnection("127.0.0.1", to, timeout=30)
            if fault:
                self._count(fault)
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
                return read(reply, body)
            if reply.status == 410 and request.if_old and self.ledger.faults["restored"]:
                request = Request(request.path, request.headers, request.if_old)
            elif reply.status not in RETRY:
                raise RuntimeError(
                    f"{request.path} answered {reply.status}: {re.sub(rb'<.*?>', b'', body)[:300]!r}"
                )
            self._count(f"answered {reply.status}")
            time.sleep(0.2)
        raise TimeoutError(f"{request.path} had no answer in {PATIENCE} s")


def _location(reply: http.client.HTTPResponse, body: bytes) -> str:
    if "/records/" not in (location := reply.headers.get("Location", "")) or "login" in location:
        raise RuntimeError(f"{reply.status} to {location!r} is not a receipt")
    return location


def _exchange(
    connection: http.client.HTTPConnection, request: Request, fault: str
) -> http.client.HTTPResponse | None:
    if fault == "request dropped":
        return None
    body = request.body or b""
    connection.putrequest("POST" if body else "GET", request.path)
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
