"""A relay on loopback that passes every byte on as it is, and keeps them to be counted."""

import re
import selectors
import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

_REQUEST_LINE = re.compile(rb"(GET|POST|PUT) (/[^ ?]*)\S* HTTP/1\.1\r\n")


class Meter(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, upstream_port: int) -> None:
        super().__init__(("127.0.0.1", 0), _Relay)
        self.upstream_port = upstream_port
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.passed: list[bytes] = []  # Both ways.
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def take(self) -> tuple[list[str], int]:
        """The requests and the bytes since it was last asked."""
        passed, self.passed = b"".join(self.passed), []
        return [b" ".join(line).decode() for line in _REQUEST_LINE.findall(passed)], len(passed)

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()


class _Relay(BaseRequestHandler):
    server: Meter

    def handle(self) -> None:
        with (
            suppress(OSError),
            socket.create_connection(("127.0.0.1", self.server.upstream_port)) as upstream,
            selectors.DefaultSelector() as ends,
        ):
            ends.register(self.request, selectors.EVENT_READ, (self.request, upstream))
            ends.register(upstream, selectors.EVENT_READ, (upstream, self.request))
            while True:
                for ready, _ in ends.select():
                    sender, receiver = ready.data
                    if not (data := sender.recv(65536)):
                        return
                    self.server.passed.append(data)
                    receiver.sendall(data)
