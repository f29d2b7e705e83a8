"""A webhook receiver on loopback, built as the docs advise: verify, then deduplicate by id."""

import threading
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from standardwebhooks import Webhook


class Receiver(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.secret = ""
        self.tries: list[tuple[str, bytes]] = []
        self.events: dict[str, Any] = {}
        # Returns the status, or None if it has answered by itself.
        self.answer: Callable[[BaseHTTPRequestHandler], int | None] = lambda handler: 204
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A sender that was killed is no news, and a bad signature shows as a missing event."""


class _Handler(BaseHTTPRequestHandler):
    server: Receiver
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        event = Webhook(self.server.secret).verify(body, dict(self.headers))
        self.server.tries.append((self.headers["webhook-id"], body))
        with suppress(OSError):
            if status := self.server.answer(self):
                if status < 300:
                    self.server.events.setdefault(self.headers["webhook-id"], event)
                self.send_response_only(status)
                self.send_header("Content-Length", "0")
                self.end_headers()
