import select

import psycopg
from django.db.backends.postgresql import base
from django.db.backends.utils import CursorWrapper
from psycopg.adapt import PyFormat, Transformer

from records.db import transactions


class DatabaseWrapper(base.DatabaseWrapper):
    # Whether the connection is ours alone. Behind PgBouncer it can keep no setting or prepared statement.
    direct = False

    def init_connection_state(self) -> None:
        super().init_connection_state()
        raw = self.connection
        self.cursors: dict[str, psycopg.Cursor] = {}
        self.adapter = Transformer(raw)
        # A pooler greets with a made-up process id.
        self.direct = raw.execute("SELECT pg_backend_pid()").fetchone()[0] == raw.info.backend_pid
        if self.direct:
            raw.execute(f"SET lock_timeout = {transactions.LOCK_WAIT_MS:d}")
            raw.execute("SET jit = off")  # On a large table it compiles for longer than our queries run.
            raw.prepare_threshold = 0  # It affects only records/db/sql.py: the ORM binds on our side.

    def prepared_cursor(self, statement: str) -> CursorWrapper:
        """It binds on the server, so it can prepare. Each statement has its own, which keeps its set-up."""
        self.close_if_health_check_failed()
        self.ensure_connection()
        if statement not in self.cursors:
            self.cursors[statement] = psycopg.Cursor(self.connection)
        return CursorWrapper(self.cursors[statement], self)

    def as_text(self, value: object) -> str:
        """As the driver would send it."""
        return bytes(self.adapter.get_dumper(value, PyFormat.TEXT).dump(value) or b"").decode()

    def is_usable(self) -> bool:
        """Asked at each request, so with no round trip: an idle socket is readable only if closed."""
        if self.connection is None or self.connection.closed:
            return False
        poll = select.poll()
        poll.register(self.connection.fileno(), select.POLLIN)
        return not poll.poll(0)
