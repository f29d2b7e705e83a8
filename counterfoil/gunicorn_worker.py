"""gunicorn's threaded worker, except that no thread ever waits for the network.

A request gets a thread only once all of it has arrived, and what the client is slow to read is sent after the
thread has gone. On a bad network both stall all the time, and each would otherwise hold a thread for good.
"""

import re
import select
import selectors
import socket
import struct
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from gunicorn import http
from gunicorn.workers.gthread import ThreadWorker

from counterfoil.gunicorn_outlet import Outlet

SILENCE = 30  # Seconds. A request that sends nothing for this long is dropped,
SLOWEST = 500  # and so is one that falls this far behind so many bytes a second.
LONGEST_HEAD = 64 * 1024
LONGEST_BODY = 21 * 2**20  # A longer one is passed on without its body, for the application to refuse.
MOST_HELD = 64 * 2**20
STALLED = 300  # Seconds that an answer may go unread. Buffers on the way make a slow reader look stalled.
LARGE_ANSWER = 8 * 2**20
MOST_LARGE_ANSWERS = 32  # Each is a file on disk until it has been read.
_LENGTH = re.compile(rb"\r\ncontent-length:[ \t]*([0-9]{1,18})[ \t]*\r\n", re.IGNORECASE)


@dataclass
class Arriving:
    data: bytearray = field(default_factory=bytearray)
    began: float = field(default_factory=time.monotonic)
    heard: float = field(default_factory=time.monotonic)
    closing: bool = False  # It has been answered. What else comes is thrown away, so the answer is not reset.
    head_seen: bool = False

    def extent(self) -> tuple[int, bool] | None:
        """Once the head is in: the request's length, and whether it is the connection's last."""
        if (end := self.data.find(b"\r\n\r\n", 0, LONGEST_HEAD)) < 0:
            return (len(self.data), True) if len(self.data) >= LONGEST_HEAD else None
        head = bytes(self.data[: end + 4])
        length = int(stated[1]) if (stated := _LENGTH.search(head)) else 0
        if length > LONGEST_BODY or b"\r\ntransfer-encoding:" in head.lower():
            return len(head), True
        return len(head) + length, False

    def parts(self, length: int) -> Iterator[bytes]:
        """It shrinks as they are read, so that an idle connection does not keep its last upload."""
        del self.data[length:]
        while self.data:
            part = bytes(self.data[: 2**16])
            del self.data[: 2**16]
            yield part

    def overdue(self, now: float) -> bool:
        return now - self.heard > SILENCE or now - self.began > SILENCE + len(self.data) / SLOWEST


class Worker(ThreadWorker):
    def init_process(self) -> None:
        self.arriving: dict[Any, Arriving] = {}
        self.leaving: dict[Any, Any] = {}  # Connections still being sent an answer, and how it ended.
        self.swept = self.notified = 0.0
        super().init_process()

    def notify(self) -> None:
        """gunicorn would touch its file at every turn of the loop, several times for each request."""
        if (now := time.monotonic()) - self.notified > 0.5:
            self.notified = now
            super().notify()

    def enqueue_req(self, conn: Any) -> None:
        if not conn.initialized:
            conn.initialized, conn.rest = True, b""
            conn.outlet = Outlet(conn.sock)
            # For gunicorn's own error pages, which do not go through the outlet.
            conn.sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, struct.pack("ll", SILENCE, 0))
        self._read(conn, Arriving(bytearray(conn.rest)))

    def _read(self, conn: Any, request: Arriving, _socket: object = None) -> None:
        ended = False
        try:
            data = conn.sock.recv(2**18, socket.MSG_DONTWAIT)
            request.heard, ended = time.monotonic(), not data
            request.data += b"" if request.closing else data
        except BlockingIOError:
            pass
        except OSError:
            return self._drop(conn)
        length, last = request.extent() or (None, False)
        if length is not None and (ended or len(request.data) >= length):
            self._stop_waiting(conn)
            conn.rest, conn.last = request.data[length:], last
            conn.parser = http.get_parser(self.cfg, request.parts(length), conn.client)
            super().enqueue_req(conn)
        elif ended:
            self._drop(conn)
        else:
            self._wait(conn, request, has_head=length is not None)

    def _wait(self, conn: Any, request: Arriving, has_head: bool) -> None:
        if has_head and not request.head_seen:
            request.head_seen = True
            if b"\r\nexpect: 100-continue\r\n" in request.data[:LONGEST_HEAD].lower():
                with suppress(OSError):
                    conn.sock.send(b"HTTP/1.1 100 Continue\r\n\r\n", socket.MSG_DONTWAIT)
        if conn not in self.arriving:
            self.arriving[conn] = request
            self.poller.register(conn.sock, selectors.EVENT_READ, partial(self._read, conn, request))
        elif len(request.data) > 2**19 and sum(len(each.data) for each in self.arriving.values()) > MOST_HELD:
            self._drop(conn)

    def set_accept_enabled(self, enabled: bool) -> None:
        super().set_accept_enabled(enabled)
        if not self.alive:
            # Each process has its own listener. Left open while this one finishes, it would
            # go on being given connections, which would then be reset.
            for listener in self.sockets:
                while select.select([listener], [], [], 0)[0]:
                    self.accept(listener)
                listener.close()

    def handle_request(self, req: Any, conn: Any) -> Any:
        if conn.last:
            req.force_close()
        conn.sock = conn.outlet
        try:
            return super().handle_request(req, conn)
        finally:
            conn.sock = conn.outlet.sock

    def finish_request(self, conn: Any, fs: Any) -> None:
        if not conn.outlet.parts:
            return self._answered(conn, fs)
        large = sum(each.outlet.unsent > LARGE_ANSWER for each in self.leaving)
        closed = conn.sock.fileno() < 0
        if closed or (conn.outlet.unsent > LARGE_ANSWER and large >= MOST_LARGE_ANSWERS):
            return self._drop(conn)
        self.leaving[conn], conn.outlet.moved = fs, time.monotonic()
        self.poller.register(conn.sock, selectors.EVENT_WRITE, partial(self._write, conn))

    def _write(self, conn: Any, _socket: object = None) -> None:
        try:
            conn.outlet.send_more()
        except OSError:
            return self._drop(conn)
        if not conn.outlet.parts:
            self.poller.unregister(conn.sock)
            self._answered(conn, self.leaving.pop(conn))
        elif time.monotonic() - conn.outlet.moved > STALLED:
            self._drop(conn)

    def _answered(self, conn: Any, fs: Any) -> None:
        if fs.cancelled() or fs.exception() or not fs.result():
            # gunicorn would wait for the client to close, and stop the loop meanwhile.
            with suppress(OSError):
                conn.sock.shutdown(socket.SHUT_WR)
            self._read(conn, Arriving(closing=True))
        elif conn.rest:
            self.enqueue_req(conn)
        else:
            super().finish_request(conn, fs)

    def murder_pending(self) -> None:
        if (now := time.monotonic()) - self.swept < 0.5:
            return
        self.swept = now
        for conn, request in list(self.arriving.items()):
            idle_at_shutdown = not self.alive and not request.data and now - request.heard > 1
            if request.overdue(now) or idle_at_shutdown:
                self._drop(conn)
        for conn in list(self.leaving):
            if now - conn.outlet.moved > STALLED:
                self._write(conn)  # There may be room for a little, though too little to wake the poller.

    def _stop_waiting(self, conn: Any) -> None:
        if self.arriving.pop(conn, None) or self.leaving.pop(conn, None):
            self.poller.unregister(conn.sock)

    def _drop(self, conn: Any) -> None:
        self._stop_waiting(conn)
        self.nr_conns -= 1
        conn.outlet.discard()
        conn.close()
