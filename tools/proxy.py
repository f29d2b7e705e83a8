"""A bad network: an HTTP proxy on loopback that spoils the requests it is told to."""

import http.client
import socket
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from enum import Enum, auto
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


class Fault(Enum):
    DROP_REQUEST = auto()
    CUT_REQUEST = auto()  # The server gets all but the last two bytes.
    DROP_ANSWER = auto()  # The server has committed by then.
    CUT_ANSWER = auto()
    HANG = auto()  # Until `release` is set. The server hears nothing.
    HOLD_ANSWER = auto()  # Until `release` is set. The server has committed by then.
    BAD_GATEWAY = auto()
    PORTAL = auto()


class Proxy(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, upstream_port: int) -> None:
        super().__init__(("127.0.0.1", 0), _Relay)
        self.upstream_port = upstream_port
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.choose: Callable[[str, str], Fault | None] = lambda method, path: None
        self.seen: list[tuple[str, str, Fault | None]] = []
        self.release = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def spoil(self, method: str, path: str, *faults: Fault) -> None:
        """Give these faults, in turn, to the next requests that match."""
        waiting = list(faults)
        self.choose = lambda *request: waiting.pop(0) if waiting and request == (method, path) else None

    def server_close(self) -> None:
        self.release.set()
        self.shutdown()
        super().server_close()


class _Relay(BaseHTTPRequestHandler):
    server: Proxy

    def do_GET(self) -> None:
        with suppress(OSError, http.client.HTTPException):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            fault = self.server.choose(self.command, self.path)
            self.server.seen.append((self.command, self.path, fault))
            if fault is Fault.HANG:
                self.server.release.wait(60)
            elif fault in (Fault.BAD_GATEWAY, Fault.PORTAL):
                page = b"<!doctype html><h1>Buy more data</h1>"
                self._answer(200 if fault is Fault.PORTAL else 502, [("Content-Type", "text/html")], page)
            elif fault is not Fault.DROP_REQUEST:
                self._forward(body, fault)

    do_POST = do_PUT = do_GET

    def _forward(self, body: bytes, fault: Fault | None) -> None:
        with closing(
            http.client.HTTPConnection("127.0.0.1", self.server.upstream_port, timeout=60)
        ) as upstream:
            sent = body[:-2] if fault is Fault.CUT_REQUEST else body
            upstream.request(self.command, self.path, sent or None, dict(self.headers))
            if fault is Fault.CUT_REQUEST:
                upstream.sock.shutdown(socket.SHUT_WR)
            reply = upstream.getresponse()
            content = reply.read()
        if fault is Fault.HOLD_ANSWER:
            self.server.release.wait(60)
        if fault not in (Fault.DROP_ANSWER, Fault.CUT_REQUEST):
            self._answer(reply.status, reply.getheaders(), content, cut=fault is Fault.CUT_ANSWER)

    def _answer(self, status: int, headers: list[tuple[str, str]], content: bytes, cut: bool = False) -> None:
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() not in ("connection", "transfer-encoding", "content-length"):
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if cut else content)

    def log_message(self, format: str, *args: Any) -> None:
        pass
