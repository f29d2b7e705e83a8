"""The requests that the benchmark sends, and a count of the records that they must have made."""

import itertools
import json
import random
import secrets
import time
from datetime import UTC, datetime, timedelta

from tools.bench import load
from tools.bench.load import CSRF, Connection
from tools.site import Site, eventually
from tools.stock.site import StockSite

COLLECTORS = 40
SOURCES = 50
CONNECTIONS = 16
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


class Traffic:
    table = "records_record"

    def __init__(self, site: Site, seconds: float) -> None:
        self.site, self.seconds = site, seconds
        self.expected = self.stored()

    def stored(self) -> int:
        return int(self.site.query(f"SELECT count(*) FROM {self.table}")[0][0])

    def check(self) -> None:
        if self.stored() != self.expected:
            raise SystemExit(f"{self.stored()} rows for {self.expected} successes")

    def rate(self, step: load.Step, *, records: bool = True, connections: int = CONNECTIONS) -> float:
        done, seconds = load.run(self.site.port, step, seconds=self.seconds, connections=connections)
        self.expected += done * records
        self.settle()
        return done / seconds

    def settle(self) -> None:
        pass


class Stock(Traffic):
    table = "stock_collection"

    def __init__(self, site: StockSite, seconds: float) -> None:
        super().__init__(site, seconds)
        self.cookies = itertools.cycle(site.cookies)

    def posts(self) -> float:
        async def post(connection: Connection) -> int:
            await connection.send("/records/", next(self.cookies), 303, form("1"))
            return 1

        return self.rate(post)

    def cycles(self) -> float:
        async def cycle(connection: Connection) -> int:
            cookies = next(self.cookies)
            await connection.send("/records/new/", cookies, 200)
            receipt, _ = await connection.send("/records/", cookies, 303, form("1"))
            await connection.send(receipt, cookies, 200)
            return 1

        return self.rate(cycle)


class Ours(Traffic):
    def __init__(self, site: Site, seconds: float, records: int = 0) -> None:
        *self.collectors, self.admin = site.seed(COLLECTORS, SOURCES, records)
        super().__init__(site, seconds)
        self.people = itertools.cycle(self.collectors)
        self.minted: list[tuple[str, str]] = []
        self.sent: list[tuple[str, str]] = []

    def settle(self) -> None:
        """Let the worker finish, so that its work does not fall on the next slice."""
        waiting = """
            SELECT 1 FROM records_event WHERE number IS NULL UNION ALL
            SELECT 1 FROM records_cursor WHERE job = 'lookalikes'
            AND position < (SELECT position FROM records_cursor WHERE job = 'numbering') LIMIT 1"""
        eventually(lambda: not self.site.query(waiting))

    def posts(self) -> float:
        rows, now = [], datetime.now(UTC).replace(tzinfo=None)
        unspent = f"'open', '{now}', '{now + timedelta(days=9)}', '', '', '', ''"
        for person in itertools.islice(self.people, int(4000 * self.seconds) - len(self.minted)):
            key = secrets.token_hex(16)
            rows.append(f"({person['id']}, '{key}', '{key[:9]}', {unspent})")
            self.minted.append((person["cookies"], form(token=key, owner=person["uuid"])))
        columns = "user_id, key, receipt, state, minted_at, expires_at, channel, device, fingerprint, target"
        self.site.query(f"INSERT INTO records_token ({columns}) VALUES {', '.join(rows)}")
        self.sent = []

        async def post(connection: Connection) -> int:
            self.sent.append(request := self.minted.pop())
            await connection.send("/records/", request[0], 303, request[1])
            return 1

        return self.rate(post)

    def repeats(self) -> float:
        again = itertools.cycle(self.sent)

        async def post(connection: Connection) -> int:
            cookies, body = next(again)
            await connection.send("/records/", cookies, 303, body)
            return 1

        return self.rate(post, records=False)

    def cycles(self) -> float:
        async def cycle(connection: Connection) -> int:
            person = next(self.people)
            address, _ = await connection.send("/records/new/", person["cookies"], 303)
            await connection.send(address, person["cookies"], 200)
            body = form(token=address.split("/")[-2], owner=person["uuid"])
            receipt, _ = await connection.send("/records/", person["cookies"], 303, body)
            await connection.send(receipt, person["cookies"], 200)
            return 1

        return self.rate(cycle)

    def entries(self) -> float:
        async def batch(connection: Connection) -> int:
            person, now = next(self.people), int(time.time() * 1000)
            entries = [
                {"key": secrets.token_hex(16), "number": n + 1, "content": content(), "saved_at": now}
                for n in range(50)
            ]
            body = json.dumps({"owner": person["uuid"], "phone": "a", "clock": now, "entries": entries})
            _, answer = await connection.send("/phone/sync", person["cookies"], 200, body, json=True)
            return answer.count(b'"accepted"')

        return self.rate(batch)

    def milliseconds(self, path: str, *, as_collector: bool = False) -> float:
        async def get(connection: Connection) -> int:
            await connection.send(path, (self.collectors[0] if as_collector else self.admin)["cookies"], 200)
            return 1

        done, seconds = load.run(self.site.port, get, seconds=self.seconds / 12, connections=1)
        return 1000 * seconds / done
