"""Let pg_dump read through a pooler and leave no mark on it.

pg_dump changes its session's settings before it begins a transaction. PgBouncer gives each such statement to
whichever shared connection is free, and the next save on that one finds no tables. No option stops that. So
pg_dump is given a private socket, and all that it sends there is run in one transaction that never commits.
The messages are those of https://www.postgresql.org/docs/current/protocol-message-formats.html.
"""

import shutil
import socket
import struct
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from io import BufferedRWPair

import psycopg
from django.db import connection
from psycopg import pq

PORT = 5432  # Only a part of the socket's name.
REPORTED = (b"server_version", b"server_encoding", b"client_encoding", b"standard_conforming_strings")


@contextmanager
def one_transaction() -> Iterator[str]:
    """A connection string that serves one client, which may only read."""
    with (
        connection.wrap_database_errors,
        # Closed in mid-transaction, so the pooler discards the connection with what was prepared on it.
        closing(psycopg.connect(**connection.get_connection_params(), autocommit=True)) as server,
        tempfile.TemporaryDirectory() as folder,
        socket.socket(socket.AF_UNIX) as listener,
    ):
        server.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        listener.bind(address := f"{folder}/.s.PGSQL.{PORT}")
        listener.listen()
        relay = threading.Thread(target=_serve, args=(listener, folder, server.pgconn))
        relay.start()
        try:
            yield psycopg.conninfo.make_conninfo(host=folder, port=PORT, user="relay", dbname="relay")
        finally:
            # In case the client never came.
            with socket.socket(socket.AF_UNIX) as knock, suppress(FileNotFoundError):
                knock.connect(address)
            relay.join()


def _serve(listener: socket.socket, folder: str, server: pq.abc.PGconn) -> None:
    # If either side goes away, pg_dump fails and says so.
    with (
        suppress(OSError, struct.error, psycopg.Error),
        listener.accept()[0] as peer,
        peer.makefile("rwb") as client,
    ):
        shutil.rmtree(folder)  # Now, so that a killed run leaves nothing.
        _receive(client)  # Its greeting. Only this user can reach the socket.
        _send(client, b"R", struct.pack("!i", 0))
        for name in REPORTED:
            _send(client, b"S", b"%s\0%s\0" % (name, server.parameter_status(name) or b""))
        while True:
            _send(client, b"Z", b"T")
            client.flush()
            if client.read(1) != b"Q":
                return
            _answer(client, server, server.exec_(_receive(client).removesuffix(b"\0")))


def _answer(client: BufferedRWPair, server: pq.abc.PGconn, result: pq.abc.PGresult) -> None:
    if result.status == pq.ExecStatus.COPY_OUT:
        _send(client, b"H", struct.pack("!bh", 0, result.nfields) + b"\0\0" * result.nfields)
        while row := server.get_copy_data(0)[1]:
            _send(client, b"d", bytes(row))
        _send(client, b"c", b"")
        [result] = iter(server.get_result, None)
    if result.status == pq.ExecStatus.TUPLES_OK:
        _send_rows(client, result)
    if result.status == pq.ExecStatus.FATAL_ERROR:
        _send(client, b"E", b"SERROR\0M%s\0\0" % result.error_message.removeprefix(b"ERROR:  "))
    else:
        _send(client, b"C", b"%s\0" % (result.command_status or b""))


def _send_rows(client: BufferedRWPair, result: pq.abc.PGresult) -> None:
    columns, count = range(result.nfields), struct.pack("!h", result.nfields)
    headings = (
        b"%s\0%s" % (result.fname(n), struct.pack("!IhIhih", 0, 0, result.ftype(n), -1, -1, 0))
        for n in columns
    )
    _send(client, b"T", count + b"".join(headings))
    for row in range(result.ntuples):
        _send(client, b"D", count + b"".join(_cell(result.get_value(row, n)) for n in columns))


def _cell(value: bytes | None) -> bytes:
    return struct.pack("!i", -1) if value is None else struct.pack("!i", len(value)) + value


def _send(client: BufferedRWPair, kind: bytes, body: bytes) -> None:
    client.write(kind + struct.pack("!i", len(body) + 4) + body)


def _receive(client: BufferedRWPair) -> bytes:
    [length] = struct.unpack("!i", client.read(4))
    return client.read(length - 4)
