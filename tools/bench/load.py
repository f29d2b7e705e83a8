"""A small HTTP client for load. It shares the cores with the server, so it does as little as it can."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable

CSRF = "x" * 32
_LENGTH = re.compile(rb"\r\ncontent-length: (\d+)", re.IGNORECASE)
_LOCATION = re.compile(rb"\r\nlocation: (\S+)", re.IGNORECASE)


class Connection:
    def __init__(self, port: int) -> None:
        self.port = port
        self.streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def send(
        self, path: str, cookies: str, expect: int, body: str = "", json: bool = False
    ) -> tuple[str, bytes]:
        """The Location and the body. Any status but the expected one ends the benchmark."""
        reader, writer = self.streams = self.streams or await asyncio.open_connection("127.0.0.1", self.port)
        head = f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
        head += f"Cookie: {cookies}; csrftoken={CSRF}\r\n"
        if body:
            kind = "json" if json else "x-www-form-urlencoded"
            head += f"Content-Type: application/{kind}\r\nContent-Length: {len(body)}\r\n"
        writer.write(f"{head}\r\n{body}".encode())
        reply = await reader.readuntil(b"\r\n\r\n")
        content = await reader.readexactly(int(length[1])) if (length := _LENGTH.search(reply)) else b""
        if int(reply[9:12]) != expect:
            raise RuntimeError(f"{path} answered {reply[9:12].decode()}, not {expect}")
        if b"Connection: close" in reply:
            self.close()
        return (location[1].decode() if (location := _LOCATION.search(reply)) else ""), content

    def close(self) -> None:
        if self.streams:
            self.streams[1].close()
        self.streams = None


Step = Callable[[Connection], Awaitable[int]]  # Does one unit of work, and says how many things it did.


def run(port: int, step: Step, *, seconds: float, connections: int) -> tuple[int, float]:
    """How many things were done, and in how long."""

    async def one(deadline: float) -> int:
        connection, done = Connection(port), 0
        while time.monotonic() < deadline:
            done += await step(connection)
        connection.close()
        return done

    async def together() -> tuple[int, float]:
        began = time.monotonic()
        everyone = asyncio.gather(*(one(began + seconds) for _ in range(connections)))
        return sum(await asyncio.wait_for(everyone, seconds + 120)), time.monotonic() - began

    return asyncio.run(together())
