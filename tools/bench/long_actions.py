"""The slowest save while the office does each of its long jobs."""

import html
import json
import re
import secrets
import socket
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

import httpx

from tools.bench import history, load, report
from tools.bench.traffic import SOURCES, Ours, content
from tools.scratch import Sites
from tools.site import eventually

FORMS = re.compile(r"<form.*?</form>", re.DOTALL)
HIDDEN = re.compile(r'<input\s+type="hidden"\s+name="(\w+)"\s+value="([^"]*)"')
ABANDONED_CLICKS = 14
PAUSE = 0.02  # Between one save's answer and the next save.


class Office:
    """An admin at a site where one collector has all the records, from one source, and none is signed."""

    def __init__(self, ours: Ours, size: int) -> None:
        self.ours, self.site, self.size = ours, ours.site, size
        self.imported = 0
        self.collector = ours.collectors[0]["id"]
        self.site.query(
            f"UPDATE records_record SET collector_id = {self.collector}, source_id = 1, handover = 'due'"
        )
        # Its latest thirtieth is a day at a walk-in counter: each is a look-alike of the one before.
        latest = f"SELECT id FROM records_record ORDER BY collected_at DESC LIMIT {size // 30}"
        alike = "quantity = 50000, collected_at = (SELECT max(collected_at) FROM records_record)"
        self.site.query(f"UPDATE records_record SET {alike} WHERE id IN ({latest})")
        self.site.query("ANALYZE")
        self.cookies = f"{ours.admin['cookies']}; csrftoken={load.CSRF}"
        self.client = httpx.Client(
            base_url=self.site.url, headers={"Cookie": self.cookies}, trust_env=False, timeout=600
        )
        rows = "".join(f"G{n},Generated stall {n},Ward {n % 90}\n" for n in range(size))
        (self.site.home / "sources.csv").write_text(f"code,name,area\n{rows}")

    def send(self, page: str, **typed: str) -> str:
        """Send the page's form that has these fields, and wait until all that it began is written."""
        [form] = [
            each
            for each in FORMS.findall(self.client.get(page).text)
            if all(f'name="{name}"' in each for name in typed)
        ]
        hidden = {name: html.unescape(value) for name, value in HIDDEN.findall(form)}
        answer = self.client.post(page, data=hidden | typed)
        if answer.status_code != 303:
            raise RuntimeError(f"{page} answered {answer.status_code}")
        eventually(
            lambda: not self.site.query("SELECT 1 FROM records_job WHERE finished_at IS NULL"), 1800, 0.5
        )
        return answer.headers["Location"]

    def sign(self) -> None:
        self.send(f"/ops/handovers/{self.collector}/1/", counted="0", reason="Generated")

    def decide(self) -> None:
        preview = self.send("/ops/disputes/together/?scope=all&back=kind%3Dlookalike", choice="both-real")
        self.send(preview, reason="Generated")
        if self.site.query(
            "SELECT 1 FROM records_dispute WHERE kind = 'lookalike' AND state = 'open' AND source_id = 1"
        ):
            raise RuntimeError("Some look-alikes are still open.")

    def close(self) -> None:
        """All but the last days' records, in one period."""
        self.site.query("INSERT INTO records_preference (name, value) VALUES ('currency', 'KES')")
        self.site.run("set_rate", "milk", "45.50", "--from", "2000-01-01")
        through = datetime.now(UTC).date() - timedelta(days=2)  # Before today in any zone.
        self.send(f"/ops/pay/open/?since=2000-01-01&through={through}", reason="Generated")

    def merge(self) -> None:
        self.send("/ops/setup/sources/1/?into=2", into="2")
        if self.site.query("SELECT 1 FROM records_record WHERE source_id = 1 LIMIT 1"):
            raise RuntimeError("Some records have not moved.")

    def import_sources(self) -> None:
        self.site.run("import_sources", "sources.csv")

    def import_records(self) -> None:
        history.write_sheet(self.site.home / "sheet.csv", self.size)
        self.site.run("import_records", "sheet.csv")
        [(self.imported,)] = self.site.query("SELECT count(*) FROM records_record WHERE imported_id = 1")

    def catch_up(self) -> None:
        self.site.query("UPDATE records_cursor SET position = 0 WHERE job <> 'numbering'")
        behind = (
            f"SELECT 1 FROM records_cursor WHERE job IN ('lookalikes', 'tally') AND position < {self.size}"
        )
        eventually(lambda: not self.site.query(behind), 1800, 0.5)

    def abandon_exports(self) -> None:
        request = (
            f"GET /ops/records/?export=xlsx HTTP/1.1\r\nHost: 127.0.0.1\r\nCookie: {self.cookies}\r\n\r\n"
        )
        for _ in range(ABANDONED_CLICKS):
            with socket.create_connection(("127.0.0.1", self.site.port)) as connection:
                connection.sendall(request.encode())
                time.sleep(0.3)
        time.sleep(5)

    def export(self) -> None:
        self.client.get("/ops/records/?export=xlsx").raise_for_status()

    def back_up(self) -> None:
        self.site.run("backup", "backup")


def _saves_during(ours: Ours, action: Callable[[], object]) -> tuple[float, float]:
    """Its seconds, and the slowest save's milliseconds. A save that is not accepted ends the run."""
    person, waits, over = ours.collectors[1], [], threading.Event()
    failures: list[BaseException] = []

    def act() -> None:
        try:
            action()
        except BaseException as error:
            failures.append(error)
        over.set()

    began = time.monotonic()
    threading.Thread(target=act, daemon=True).start()
    while not over.wait(PAUSE):
        headers = f"Authorization: Bearer {person['api_key']}\r\nIdempotency-Key: {secrets.token_hex(16)}\r\n"
        sent = time.monotonic()
        ours.send(
            "/api/v1/records", headers + load.JSON, 201, json.dumps(content() | {"source": str(SOURCES)})
        )
        waits.append(time.monotonic() - sent)
        ours.expected += 1
    if failures:
        raise failures[0]
    return time.monotonic() - began, 1000 * max(waits)


def measure(where: Sites, *, sizes: tuple[int, int]) -> None:
    found: dict[str, list[str]] = {}
    for size in sizes:
        ours = Ours(where.site(), 0, size)
        office = Office(ours, size)
        ours.site.serve()
        _saves_during(ours, lambda: time.sleep(2))  # Each process loads its code.
        actions = {
            "Nothing": lambda: time.sleep(5),
            "The worker catching up": office.catch_up,
            "Deciding a thirtieth as many look-alikes": office.decide,
            "Signing a handover": office.sign,
            "Closing a period": office.close,
            "Merging a source": office.merge,
            "Importing sources": office.import_sources,
            "Importing them again, unchanged": office.import_sources,
            f"{ABANDONED_CLICKS} abandoned clicks on Excel": office.abandon_exports,
            "One whole Excel export": office.export,
            "A backup": office.back_up,
            "Importing records": office.import_records,
        }
        for title, action in actions.items():
            seconds, slowest = _saves_during(ours, action)
            found.setdefault(title, []).append(f"{slowest:,.0f} ms in {seconds:,.0f} s")
        ours.expected += office.imported
        ours.check()
        found.setdefault("Largest process afterwards", []).append(f"{ours.site.largest_process()} MB")
        ours.site.kill()
    report.line("The slowest save during", *(f"{size:,} records or sources" for size in sizes))
    for title, cells in found.items():
        report.line(title, *cells)
