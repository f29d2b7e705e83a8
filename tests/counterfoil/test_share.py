"""Heavy answers and slow readers, on a real server: neither may take the threads that a save needs."""

import select
import socket
from contextlib import ExitStack

import httpx
import pytest

from records.jobs import turns
from tests.counterfoil.test_serving import HEALTH, connect
from tools.site import ROOT, eventually

pytestmark = pytest.mark.process

# In place of a large site: an export that goes on while the file "endless" is there, and a long catalog.
# A photo takes as long to read.
LARGE_SITE = """
import time
from pathlib import Path
from counterfoil import gunicorn_worker

def rows():
    Path("begun").touch()
    try:
        while Path("endless").exists():
            time.sleep(0.001)
            yield ["row"]
        yield from ([f"{n:01000}"] for n in range(6000))
    finally:
        Path("begun").unlink(missing_ok=True)

def decoded(data):
    Path("decoding").touch()
    while Path("endless").exists():
        time.sleep(0.01)
    return {"refused": "damaged"}

class Worker(gunicorn_worker.Worker):
    def murder_pending(self):
        gunicorn_worker.STALLED = 0.2 if Path("impatient").exists() else 300
        super().murder_pending()

    def _drop(self, conn):
        if conn.outlet.parts:
            Path("dropped").touch()
        super()._drop(conn)

    def load_wsgi(self):
        super().load_wsgi()
        from records.photos import pictures
        from records.reports import exports
        from records.sheets.writer import Export
        from records.web import sources
        pictures._decoded, pictures.PATIENCE = decoded, 60
        exports.records = lambda found: Export("records", ["note"], rows())
        sources._head = lambda: {"padding": "x" * 6_000_000}
"""


@pytest.fixture
def large(site):
    (site.home / "large.py").write_text(LARGE_SITE)
    site.collector, site.admin = site.seed(1, 1, 0)
    site.env |= {"GUNICORN_CMD_ARGS": "--worker-class=large.Worker", "PYTHONPATH": f"{site.home}:{ROOT}"}
    site.serve("--workers=1", "--no-worker")
    return site


def get(site, path):
    return f"GET {path} HTTP/1.1\r\nHost: localhost\r\nCookie: {site.admin['cookies']}\r\n\r\n".encode()


def new_photo(site, key):
    headers = {"Authorization": f"Bearer {site.collector['api_key']}", "Idempotency-Key": key}
    content = {"type": "milk", "source": "1", "quantity": "2"}
    record = httpx.post(f"{site.url}/api/v1/records", json=content, headers=headers, trust_env=False).json()
    return (
        f"PUT /api/v1/records/{record['id']}/photo HTTP/1.1\r\nHost: localhost\r\n"
        f"Authorization: {headers['Authorization']}\r\nContent-Length: 3\r\n\r\n"
    ).encode() + b"\xff\xd8\xff"


def saves(site):
    headers = {"Authorization": f"Bearer {site.collector['api_key']}", "Idempotency-Key": "k"}
    content = {"type": "milk", "source": "1", "quantity": "1"}
    answer = httpx.post(
        f"{site.url}/api/v1/records", json=content, headers=headers, trust_env=False, timeout=15
    )
    return answer.status_code == 201 and site.healthy()


def test_clicks_on_excel_leave_room_for_saves_and_stop_when_abandoned(large):
    (large.home / "endless").touch()
    with ExitStack() as stack:
        clicks = [
            stack.enter_context(connect(large, get(large, "/ops/records/?export=xlsx"))) for _ in range(14)
        ]
        assert saves(large)
        eventually(lambda: len(select.select(clicks, [], [], 0)[0]) == 14 - 1 - turns.WAITING, 15)
        for refused in select.select(clicks, [], [], 0)[0]:
            head = refused.recv(2000)
            assert head.startswith(b"HTTP/1.1 503") and b"Retry-After" in head
        eventually((large.home / "begun").exists, 15)
    eventually(lambda: large.log.read_text().count('"status": 499') == 1 + turns.WAITING, 15)
    assert not (large.home / "begun").exists() and "Traceback" not in large.log.read_text()

    (large.home / "endless").unlink()
    headers = {"Cookie": large.admin["cookies"]}
    whole = httpx.get(f"{large.url}/ops/records/?export=csv", headers=headers, trust_env=False, timeout=30)
    assert (whole.headers["Content-Encoding"], whole.text.count("\n")) == ("gzip", 6001)


def test_exports_and_photos_together_leave_room_for_saves(large):
    photos = [new_photo(large, f"photo-{n}") for n in range(4)]
    (large.home / "endless").touch()
    with ExitStack() as stack:
        clicks = [
            stack.enter_context(connect(large, get(large, "/ops/records/?export=csv"))) for _ in range(4)
        ]
        eventually(lambda: select.select(clicks, [], [], 0)[0], 15)  # One is refused, so no place is free.
        uploads = [stack.enter_context(connect(large, photo)) for photo in photos]
        eventually((large.home / "decoding").exists, 15)  # Exports that wait do not stop photos.
        eventually(lambda: len(select.select(uploads, [], [], 0)[0]) == len(uploads) - 1, 15)
        for refused in select.select(uploads, [], [], 0)[0]:
            assert refused.recv(2000).startswith(b"HTTP/1.1 503")
        assert saves(large)


def test_slow_readers_hold_no_thread_and_get_all_of_their_answers(large):
    paths = ["/phone/catalog"] * 7 + ["/ops/records/?export=csv"] * 7  # Of each, more than there are threads.
    with ExitStack() as stack:
        readers = []
        for path in paths:
            readers.append(stack.enter_context(connect(large, get(large, path) + HEALTH)))
            assert readers[-1].recv(12, socket.MSG_PEEK) == b"HTTP/1.1 200"
        assert saves(large)
        for raw in (readers[0], readers[-1]):
            answer = stack.enter_context(raw.makefile("rb"))
            head = dict(line.split(b": ", 1) for line in iter(answer.readline, b"\r\n") if b": " in line)
            body = answer.read(int(head[b"Content-Length"]))
            assert body.count(b"x") >= 6_000_000 or [int(row) for row in body.split()[1:]] == list(
                range(6000)
            )
            assert answer.readline() == b"HTTP/1.1 200 OK\r\n"  # What was asked next comes after it.
    assert large.healthy() and "Traceback" not in large.log.read_text()


def test_an_answer_that_goes_unread_is_dropped(large):
    (large.home / "impatient").touch()
    with connect(large, get(large, "/phone/catalog")) as raw, raw.makefile("rb") as answer:
        eventually((large.home / "dropped").exists, 15)
        assert 0 < len(answer.read()) < 6_000_000
    assert large.healthy() and "Traceback" not in large.log.read_text()
