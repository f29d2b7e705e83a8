"""The requests that the benchmark sends, and a count of the records that they must have made."""

import gzip
import itertools
import json
import random
import secrets
import time
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from tools.bench import load
from tools.bench.load import CSRF, FORM, JSON, cookies
from tools.site import Site, eventually
from tools.stock.site import StockSite

COLLECTORS = 40
SOURCES = 50
CONNECTIONS = 16
BROWSER = (
    "Accept-Encoding: gzip\r\nAccept-Language: en\r\n"
    "Origin: http://127.0.0.1\r\nSec-Fetch-Site: same-origin\r\n"
)
luck = random.Random(1)


def content(type: str = "milk") -> dict[str, str]:
    return {
        "type": type,
        "source": str(luck.randint(1, SOURCES)),
        "quantity": f"{luck.randrange(1, 10**7) / 100:.2f}",
    }


def form(type: str = "milk", **more: str) -> str:
    return "&".join(
        f"{name}={value}" for name, value in (content(type) | more | {"csrfmiddlewaretoken": CSRF}).items()
    )


DETAILED = "graded"  # The type that has two fields and asks for a place.


def own_fields() -> dict[str, str]:
    """As they are typed, so one fat in ten is like 4.0."""
    return {"fat": f"{luck.uniform(3, 5):.1f}", "grade": luck.choice("AB")}


def as_typed(detailed: bool) -> dict[str, str]:
    if not detailed:
        return content()
    return content(DETAILED) | {f"x_{code}": value for code, value in own_fields().items()}


def located(detailed: bool) -> dict[str, Any]:
    place = {"latitude": luck.uniform(0, 1), "longitude": luck.uniform(32, 33), "accuracy": 12}
    return {"location": place} if detailed else {}


class Traffic:
    table = "records_record"

    def __init__(self, site: Site, seconds: float) -> None:
        self.site, self.seconds = site, seconds
        self.expected = self.stored()
        self.send = partial(load.send, site.port)

    def stored(self) -> int:
        return int(self.site.query(f"SELECT count(*) FROM {self.table}")[0][0])

    def check(self) -> None:
        if self.stored() != self.expected:
            raise SystemExit(f"{self.stored()} rows for {self.expected} successes")

    def rate(self, step: load.Step, *, records: bool = True) -> float:
        done, seconds = load.run(step, seconds=self.seconds, at_once=CONNECTIONS)
        if records:
            self.expected += done
        self.settle()
        return done / seconds

    def settle(self) -> None:
        pass


class Stock(Traffic):
    table = "stock_collection"

    def __init__(self, site: StockSite, seconds: float) -> None:
        super().__init__(site, seconds)
        self.cookies = itertools.cycle([cookies(each) + FORM for each in site.cookies])

    def posts(self) -> float:
        def post() -> int:
            self.send("/records/", next(self.cookies), 303, form("1"))
            return 1

        return self.rate(post)

    def cycles(self) -> float:
        def cycle() -> int:
            who = next(self.cookies)
            self.send("/records/new/", who, 200)
            receipt = self.send("/records/", who, 303, form("1"))
            self.send(receipt.location, who, 200)
            return 1

        return self.rate(cycle)


class Ours(Traffic):
    def __init__(
        self, site: Site, seconds: float, records: int = 0, *options: str, sources: int = SOURCES
    ) -> None:
        site.env["COUNTERFOIL_BACKUPS_KEPT"] = "0"  # Or the day's backup would run under the first slice.
        *self.collectors, self.admin = site.seed(COLLECTORS, sources, records, *options)
        super().__init__(site, seconds)
        self.people = itertools.cycle(self.collectors)
        self.minted: list[tuple[dict[str, str], str]] = []
        self.sent: list[tuple[str, str]] = []

    def add_detailed_type(self) -> None:
        self.site.run("add_type", DETAILED, "--name", "Graded", "--unit", "L", "--decimals", 2, "--place")
        self.site.run("add_field", DETAILED, "fat", "--name", "Fat", "--kind", "number", "--decimals", 1)
        self.site.run(
            "add_field", DETAILED, "grade", "--name", "Grade", "--kind", "choice", "--choices", "A,B"
        )

    def settle(self) -> None:
        """Let the worker finish, so that its work does not fall on the next slice."""
        waiting = """
            SELECT 1 FROM records_event WHERE number IS NULL UNION ALL
            SELECT 1 FROM records_cursor WHERE job = 'lookalikes'
            AND position < (SELECT position FROM records_cursor WHERE job = 'numbering') LIMIT 1"""
        eventually(lambda: not self.site.query(waiting))

    def posts(self, detailed: bool = False) -> float:
        """A form with no scripts has no place to send."""
        rows, now = [], datetime.now(UTC).replace(tzinfo=None)
        unspent = f"'open', '{now}', '{now + timedelta(days=9)}', '', '', '', ''"
        for person in itertools.islice(self.people, int(4000 * self.seconds) - len(self.minted)):
            key = secrets.token_hex(16)
            rows.append(f"({person['id']}, '{key}', '{key[:9]}', {unspent})")
            self.minted.append((person, key))
        columns = "user_id, key, receipt, state, minted_at, expires_at, channel, device, fingerprint, target"
        self.site.query(f"INSERT INTO records_token ({columns}) VALUES {', '.join(rows)}")
        self.sent = []
        filled = [
            (cookies(person["cookies"]) + FORM, form(**as_typed(detailed), token=key, owner=person["uuid"]))
            for person, key in self.minted
        ]

        def post() -> int:
            self.sent.append(request := filled.pop())
            self.send("/records/", request[0], 303, request[1])
            return 1

        rate = self.rate(post)
        del self.minted[len(filled) :]
        return rate

    def repeats(self) -> float:
        again = itertools.cycle(self.sent)

        def post() -> int:
            who, body = next(again)
            self.send("/records/", who, 303, body)
            return 1

        return self.rate(post, records=False)

    def cycles(self) -> float:
        def cycle() -> int:
            person = next(self.people)
            who = cookies(person["cookies"]) + FORM
            address = self.send("/records/new/", who, 303).location
            self.send(address, who, 200)
            body = form(token=address.split("/")[-2], owner=person["uuid"])
            self.send(self.send("/records/", who, 303, body).location, who, 200)
            return 1

        return self.rate(cycle)

    def api(self, detailed: bool = False) -> float:
        def post() -> int:
            who = f"Authorization: Bearer {next(self.people)['api_key']}\r\n"
            key = f"Idempotency-Key: {secrets.token_hex(16)}\r\n"
            body = content(DETAILED) | {"extra": own_fields()} | located(True) if detailed else content()
            self.send("/api/v1/records", who + key + JSON, 201, json.dumps(body))
            return 1

        return self.rate(post)

    def saves(self, detailed: bool = False) -> float:
        """One entry at a time, as the page sends it on Save."""
        return self.rate(lambda: self._sync(next(self.people), 1, {}, detailed))

    def batches(self, detailed: bool = False) -> float:
        """As a phone sends what waited for a signal: with its report on the queue."""

        def batch() -> int:
            report = {"phone": "a" * 32, "since": int(time.time() * 1000), "unsent": 0, "checks": []}
            return self._sync(next(self.people), 50, report, detailed)

        return self.rate(batch)

    def _sync(self, person: dict[str, str], count: int, report: dict[str, object], detailed: bool) -> int:
        now = int(time.time() * 1000)
        blank = dict.fromkeys(("reference", "collected_at", "note", "unlisted"), "")
        same = {"format": 1, "saved_at": now, "clock_went_back": False}
        entries = [
            same
            | located(detailed)
            | {"key": secrets.token_hex(16), "number": n + 1, "content": as_typed(detailed) | blank}
            for n in range(count)
        ]
        body = json.dumps({"owner": person["uuid"], "clock": now, "entries": entries} | report)
        answer = self.send("/phone/sync", cookies(person["cookies"]) + JSON + BROWSER, 200, body)
        zipped = b"content-encoding: gzip" in answer.head.lower()
        return (gzip.decompress(answer.body) if zipped else answer.body).count(b'"accepted"')
