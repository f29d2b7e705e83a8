"""A small HTTP client for load. It shares the cores with the server, so it does as little as it can."""

import re
import socket
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

CSRF = "x" * 32
FORM = "Content-Type: application/x-www-form-urlencoded\r\n"
JSON = "Content-Type: application/json\r\n"
_LENGTH = re.compile(rb"\r\ncontent-length: (\d+)", re.IGNORECASE)
_LOCATION = re.compile(rb"\r\nlocation: (\S+)", re.IGNORECASE)


@dataclass(frozen=True)
class Reply:
    head: bytes
    body: bytes

    @property
    def location(self) -> str:
        return found[1].decode() if (found := _LOCATION.search(self.head)) else ""


def cookies(text: str) -> str:
    return f"Cookie: {text}; csrftoken={CSRF}\r\n"


def send(port: int, path: str, headers: str, expect: int, body: str = "") -> Reply:
    """On a new connection, as a phone's request mostly is. Any status but the expected one ends the run."""
    head = f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n{headers}"
    length = f"Content-Length: {len(body)}\r\n" if body else ""
    with socket.socket() as connection:
        connection.connect(("127.0.0.1", port))
        connection.sendall(f"{head}{length}\r\n{body}".encode())
        data = b""
        while b"\r\n\r\n" not in data:
            data += _more(connection)
        reply, _, content = data.partition(b"\r\n\r\n")
        while len(content) < (int(stated[1]) if (stated := _LENGTH.search(reply)) else 0):
            content += _more(connection)
    if int(reply[9:12]) != expect:
        raise RuntimeError(f"{path} answered {reply[9:12].decode()}, not {expect}")
    return Reply(reply, content)


def _more(connection: socket.socket) -> bytes:
    if not (data := connection.recv(2**16)):
        raise ConnectionError("The server hung up.")
    return data


Step = Callable[[], int]  # Does one unit of work, and says how many things it did.


def run(step: Step, *, seconds: float, at_once: int) -> tuple[int, float]:
    """How many things were done, and in how long."""
    socket.setdefaulttimeout(120)
    began = time.monotonic()

    def keep_going(_: int) -> int:
        done = 0
        while time.monotonic() < began + seconds:
            done += step()
        return done

    with ThreadPoolExecutor(at_once) as pool:
        return sum(pool.map(keep_going, range(at_once))), time.monotonic() - began
