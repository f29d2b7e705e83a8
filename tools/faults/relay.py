"""A TCP relay in front of PostgreSQL, which can cut a connection at a commit, or point elsewhere."""

import asyncio
import threading
from collections import Counter
from contextlib import suppress

from tools.site import free_port

EXECUTE, COMMIT = b"E\0\0\0\x09", b"COMMIT\0"
A_RECORD = b"record.created"  # Among the values of the statement that stores a record, and commits it.


class Relay:
    def __init__(self, upstream_port: int) -> None:
        self.upstream_port, self.port = upstream_port, free_port()
        self.armed: list[str] = []  # "before" or "after", for each of the next commits.
        self.cuts: Counter[str] = Counter()
        self.loop = asyncio.new_event_loop()
        self.server = self.loop.run_until_complete(asyncio.start_server(self._serve, "127.0.0.1", self.port))
        threading.Thread(target=self.loop.run_forever, daemon=True).start()

    def close(self) -> None:
        self.loop.call_soon_threadsafe(self.server.close)

    async def _serve(self, from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        try:
            from_server, to_server = await asyncio.open_connection("127.0.0.1", self.upstream_port)
        except OSError:
            return to_client.close()
        stores = swallow = False

        async def forwards() -> None:
            nonlocal stores, swallow
            in_transaction = False
            while data := await from_client.read(2**16):
                in_transaction |= b"BEGIN" in data
                stores |= A_RECORD in data and EXECUTE in data
                if stores and (COMMIT in data or not in_transaction):
                    stores = False
                    if self.armed:
                        self.cuts[f"connection cut {(when := self.armed.pop())} COMMIT"] += 1
                        if when == "before":
                            return
                        swallow = True
                in_transaction &= COMMIT not in data and b"ROLLBACK" not in data
                to_server.write(data)

        async def backwards() -> None:
            while (data := await from_server.read(2**16)) and not swallow:
                to_client.write(data)

        tasks = [asyncio.ensure_future(direction()) for direction in (forwards, backwards)]
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in tasks:
            task.cancel()
            with suppress(asyncio.CancelledError, OSError):
                await task
        to_client.close()
        to_server.close()
