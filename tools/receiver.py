"""A webhook receiver on loopback, which does just what docs/api.md says."""

import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from standardwebhooks import Webhook

OF_RECORDS = {f"record.{verb}" for verb in ("created", "corrected", "voided", "reinstated", "approved")}


class Receiver(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.secret = ""
        self.tries: list[tuple[str, bytes]] = []
        self.events: dict[str, Any] = {}
        self.records: dict[str, Any] = {}  # Each one's event with the highest version.
        # Gets a record from the API, or None. Without it, this ignores `site.restored`.
        self.read: Callable[[str], dict[str, Any] | None] | None = None
        self.one_at_a_time = threading.Lock()
        # Returns the status, or None if it has answered by itself.
        self.answer: Callable[[BaseHTTPRequestHandler], int | None] = lambda handler: 204
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def take(self, id: str, event: dict[str, Any]) -> None:
        with self.one_at_a_time:
            if id in self.events:
                return
            data = event["data"]
            if event["type"] in OF_RECORDS:
                kept = self.records.get(data["id"])
                if not kept or data["version"] > kept["data"]["version"]:
                    self.records[data["id"]] = event
            elif event["type"] == "site.restored" and data["read_again_from"]:
                self._read_again(datetime.fromisoformat(data["read_again_from"]))
            self.events[id] = event

    def _read_again(self, since: datetime) -> None:
        for id, kept in list(self.records.items()):
            if self.read and datetime.fromisoformat(kept["timestamp"]) >= since:
                if found := self.read(id):
                    self.records[id] = kept | {"data": found}
                else:
                    del self.records[id]

    def figures(self) -> dict[str, Decimal]:
        """The quantity of each record that counts."""
        with self.one_at_a_time:
            held = [event["data"] for event in self.records.values()]
        return {data["id"]: Decimal(data["quantity"]) for data in held if data["status"] != "void"}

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
                    self.server.take(self.headers["webhook-id"], event)
                self.send_response_only(status)
                self.send_header("Content-Length", "0")
                self.end_headers()
