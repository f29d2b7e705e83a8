import select

import psycopg
from django.db.backends.postgresql import base

from records.db import transactions


class DatabaseWrapper(base.DatabaseWrapper):
    # Whether the connection is ours alone. Behind PgBouncer it can keep no setting or prepared statement.
    direct = False

    def init_connection_state(self) -> None:
        super().init_connection_state()
        raw = self.connection
        self.cursors: dict[str, tuple[str, psycopg.Cursor]] = {}
        # A pooler greets with a made-up process id.
        self.direct = raw.execute("SELECT pg_backend_pid()").fetchone()[0] == raw.info.backend_pid
        if self.direct:
            raw.execute(f"SET lock_timeout = {transactions.LOCK_WAIT_MS:d}")
            raw.execute("SET jit = off")  # On a large table it compiles for longer than our queries run.
            raw.prepare_threshold = 0  # It affects only records/sql.py: the ORM binds on our side.

    def cursor_for(self, statement: str) -> tuple[str, psycopg.Cursor]:
        """It binds on the server, so it can prepare. Given the very same string, it keeps its set-up."""
        if statement not in self.cursors:
            self.cursors[statement] = statement, psycopg.Cursor(self.connection)
        return self.cursors[statement]

    def is_usable(self) -> bool:
        """Asked at each request, so with no round trip: an idle socket is readable only if closed."""
        if self.connection is None or self.connection.closed:
            return False
        poll = select.poll()
        poll.register(self.connection.fileno(), select.POLLIN)
        return not poll.poll(0)
