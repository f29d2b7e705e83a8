"""The server as it is deployed: real processes, slow clients, signals and the proxy."""

import json
import os
import select
import signal
import socket
import ssl
from contextlib import ExitStack, closing

import httpx
import pytest

from counterfoil import gunicorn_worker
from tests.helpers import MILK, form_in, rows_of, signed_in
from tools import programs
from tools.site import ROOT, eventually, free_port

pytestmark = pytest.mark.process
HEAD = b"POST /records/ HTTP/1.1\r\nHost: localhost\r\n"
HEALTH = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
CONTENT = MILK | {"source": "00001"}


def connect(site, data):
    raw = socket.create_connection(("127.0.0.1", site.port), timeout=20)
    raw.sendall(data)
    return raw


def api_request(site):
    body, secret = json.dumps(CONTENT), site.run("add_api_key", "amina").strip()
    headers = f"Authorization: Bearer {secret}\r\nIdempotency-Key: k\r\nContent-Type: application/json"
    head = f"POST /api/v1/records HTTP/1.1\r\nHost: localhost\r\n{headers}\r\nContent-Length: {len(body)}"
    return f"{head}\r\n\r\n{body}".encode()


IMPATIENT = """
from pathlib import Path
from counterfoil import gunicorn_worker

class Worker(gunicorn_worker.Worker):
    def murder_pending(self):
        gunicorn_worker.SILENCE = 1 if Path("enough").exists() else 300
        super().murder_pending()
"""


def test_stalled_uploads_hold_no_thread_and_are_dropped(site):
    (site.home / "impatient.py").write_text(IMPATIENT)
    site.env |= {"GUNICORN_CMD_ARGS": "--worker-class=impatient.Worker", "PYTHONPATH": f"{site.home}:{ROOT}"}
    site.serve("--workers=1")
    stalls = [HEAD[:20], HEAD + b"Content-Length: 99\r\n\r\nquantity=1", b""] * 20
    with ExitStack() as stack:
        stalled = [stack.enter_context(connect(site, data)) for data in stalls]
        assert stack.enter_context(connect(site, HEALTH)).recv(12) == b"HTTP/1.1 200"
        assert select.select(stalled, [], [], 0)[0] == []  # All of them are still waited for.
        (site.home / "enough").touch()
        assert {raw.recv(1) for raw in stalled} == {b""}


def test_a_trickle_is_dropped_but_a_slow_steady_upload_is_not():
    trickle, steady = (
        gunicorn_worker.Arriving(bytearray(size), began=0, heard=99) for size in (100, 100_000)
    )
    assert (trickle.overdue(100), steady.overdue(100), steady.overdue(130)) == (True, False, True)


def test_bodies_that_cannot_be_read_whole_are_refused_and_pipelined_requests_are_answered(site):
    site.serve("--workers=1")
    refused = {
        b"Transfer-Encoding: chunked\r\n\r\nb\r\nquantity=15\r\n0\r\n\r\n": b"411",
        b"Transfer-Encoding: chunked\r\n\r\n": b"411",
        b"Expect: 100-continue\r\nContent-Length: 9\r\n\r\n": b"100",
        b"Content-Type: text/plain; charset=hex; a*=bad''%41\r\n\r\n": b"403",
        b"Content-Length: 99999999\r\n\r\n": b"413",
        b"Content-Length: 3000000\r\n\r\n" + bytes(3_000_000): b"413",
        b"Content-Length: 1\r\nContent-Length: 2\r\n\r\nab": b"400",
    }
    for rest, status in refused.items():
        with connect(site, HEAD + rest) as raw:
            assert raw.recv(12)[-3:] == status
    with connect(site, HEALTH * 3) as raw:
        raw.shutdown(socket.SHUT_WR)
        assert raw.makefile("rb").read().count(b"200 OK") == 3


def test_a_client_that_waits_to_continue_is_told_once_however_late_its_head_comes(site):
    site.serve("--workers=1")
    with connect(site, HEAD) as raw, raw.makefile("rb") as answer:
        assert site.healthy()  # By now the first part has been read.
        raw.sendall(b"Expect: 100-continue\r\nContent-Length: 9\r\n\r\n")
        assert answer.read(25) == b"HTTP/1.1 100 Continue\r\n\r\n"
        raw.sendall(b"note=")
        assert site.healthy()
        assert select.select([raw], [], [], 0)[0] == []


def test_sigterm_finishes_a_request_in_flight_and_its_log_line_has_no_secret(site):
    site.furnish(["amina"])
    server, request = site.serve("--workers=1"), api_request(site)
    httpx.get(f"{site.url}/link/a-secret/?q=another-secret", trust_env=False)
    with connect(site, request[:-5]) as raw:
        assert site.healthy()
        server.terminate()
        eventually(lambda: not any(command.endswith(" worker") for *_, command in site.family()))
        raw.sendall(request[-5:])
        assert raw.recv(12) == b"HTTP/1.1 201"
    assert (server.wait(60), site.family(), len(rows_of(site.run("export_records")))) == (0, [], 1)
    [line] = [line for line in site.log.read_text().splitlines() if "/api/" in line]
    assert {"status": 201, "keys": {"k": "first"}}.items() <= json.loads(line[line.index("{") :]).items()
    assert "cf_" not in site.log.read_text() and "-secret" not in site.log.read_text()


def test_a_process_that_is_finishing_is_given_no_new_connections(site):
    server = site.serve("--workers=1")
    before = site.family()
    with connect(site, HEALTH[:20]) as unfinished:  # It keeps the old process alive.
        assert site.healthy()
        [master] = [
            pid for pid, parent, _, command in before if parent == server.pid and "gunicorn" in command
        ]
        os.kill(master, signal.SIGHUP)  # It starts a new process, and asks the old one to finish.
        eventually(lambda: len(site.family()) > len(before))
        eventually(lambda: all(site.healthy() for _ in range(20)), 20)
        unfinished.sendall(HEALTH[20:])
        assert unfinished.recv(12) == b"HTTP/1.1 200"


def test_a_worker_that_dies_is_replaced(site):
    assert site.attempt("worker", "--check").returncode == 1
    site.serve("--workers=1")

    def workers():
        return [pid for pid, *_, command in site.family() if command.endswith(" worker")]

    [first] = eventually(workers)
    os.kill(first, signal.SIGKILL)
    eventually(lambda: set(workers()) - {first} and site.attempt("worker", "--check").returncode == 0)


def test_the_deployment_check_is_clean_with_an_https_address(site):
    assert site.attempt("check", "--deploy", "--fail-level=WARNING").returncode == 1
    done = site.attempt(
        "check", "--deploy", "--fail-level=WARNING", COUNTERFOIL_URL="https://milk.example.org"
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.skipif(not programs.CADDY.find(), reason=programs.CADDY.advice())
def test_the_compose_files_processes_work_behind_its_proxy(new_site):
    port = free_port()
    site = new_site(COUNTERFOIL_URL=f"https://localhost:{port}")
    site.run("migrate", "--no-input")
    site.furnish(["amina"])
    site.serve("--no-worker")
    site.spawn([*site.command, "worker"])
    # Only these differ from the deployment: loopback, no port 80, and a certificate that nothing else trusts.
    local = "admin off\ndefault_bind 127.0.0.1\nskip_install_trust\nauto_https disable_redirects"
    text = (ROOT / "deploy/Caddyfile").read_text().replace("admin off", local)
    (site.home / "Caddyfile").write_text(text)
    site.env |= {"WEB_HOST": "127.0.0.1", "WEB_PORT": str(site.port)} | dict.fromkeys(
        ["XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(site.home)
    )
    site.spawn([programs.CADDY.require(), "run", "--config", "Caddyfile"])
    eventually(lambda: "certificate obtained" in site.log.read_text() or "Error" in site.log.read_text())
    trust = ssl.create_default_context(cafile=site.home / "caddy/pki/authorities/local/root.crt")
    address = site.env["COUNTERFOIL_URL"]
    with closing(
        signed_in(site, "amina", base_url=address, verify=trust, headers={"Origin": address})
    ) as client:
        form = form_in(client.get("/records/new/")) | CONTENT
        receipt = client.post("/records/", data=form)
        assert (
            "Accepted by the server" in receipt.text
            and "max-age" in receipt.headers["Strict-Transport-Security"]
        )
        assert all(
            cookie.secure for cookie in client.cookies.jar if cookie.name in ("sessionid", "csrftoken")
        )
    assert httpx.get(f"{site.url}/records/", trust_env=False).headers["Location"] == f"{address}/records/"
    assert len(rows_of(site.run("export_records"))) == 1
