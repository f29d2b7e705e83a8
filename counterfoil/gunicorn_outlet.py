"""A socket whose sending never waits. What the client is not ready for is kept on disk, to be sent later."""

import os
import socket
import tempfile
import time
from collections import deque
from dataclasses import dataclass
from typing import IO, Any

AT_ONCE = 2**18


@dataclass
class _Part:
    file: IO[bytes]
    start: int
    end: int
    ours: bool  # More may be added to it.


class Outlet:
    def __init__(self, sock: socket.socket) -> None:
        self.sock = sock
        self.parts: deque[_Part] = deque()
        self.moved = time.monotonic()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.sock, name)

    @property
    def unsent(self) -> int:
        return sum(part.end - part.start for part in self.parts)

    def sendall(self, data: bytes) -> None:
        if self.parts:
            self.send_more()
        if not self.parts:
            data = data[self._send(data) :]
        if not data:
            return
        if not (self.parts and self.parts[-1].ours):
            self.parts.append(_Part(tempfile.TemporaryFile(), 0, 0, ours=True))  # noqa: SIM115
        last = self.parts[-1]
        last.end += last.file.write(data)
        last.file.flush()

    def sendfile(self, file: IO[bytes], offset: int, count: int) -> None:
        # A descriptor of our own, since the application closes its file when it has answered.
        self.parts.append(_Part(os.fdopen(os.dup(file.fileno()), "rb"), offset, offset + count, ours=False))
        self.send_more()

    def send_more(self) -> None:
        """Only a little, so that one fast download cannot keep the others waiting."""
        part = self.parts[0]
        data = os.pread(part.file.fileno(), min(AT_ONCE, part.end - part.start), part.start)
        if not data:
            raise OSError("The file is shorter than was announced.")
        part.start += self._send(data)
        if part.start == part.end:
            self.parts.popleft().file.close()

    def discard(self) -> None:
        while self.parts:
            self.parts.pop().file.close()

    def _send(self, data: bytes) -> int:
        try:
            sent = self.sock.send(data, socket.MSG_DONTWAIT)
        except BlockingIOError:
            return 0
        self.moved = time.monotonic()
        return sent
