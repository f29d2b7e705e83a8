"""The office's work while collections arrive: an import and a closing, which are raced and killed."""

import random
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal

import psycopg

from tools.faults import samples
from tools.faults.ledger import Ledger
from tools.faults.samples import Collection
from tools.site import Site, eventually

RATE, RICH_RATE, RICH = Decimal("0.375"), Decimal("0.4125"), 4  # Milk with this much fat is worth more.
FEWEST_ROWS = 1500  # More than a command writes in one transaction, so that a kill can leave some.
PATIENCE = 600  # Seconds of running one command again, after which the run fails.
IMPORT = ["import_records", "history.csv"]


class Office:
    """The history is in the first period, and collections that are given a time are in either."""

    def __init__(self, node: Site, ledger: Ledger, *, seed: str, rows: int) -> None:
        # A site of its own, so that its commands go the node's way to the database, and outlive the node.
        self.desk = Site(node.home, node.database_url, COUNTERFOIL_CURRENCY="KES")
        self.ledger, self.luck = ledger, random.Random(f"{seed} history")
        self.today = datetime.now(samples.ZONE).date()
        self.history = [
            Collection.plain(f"{seed} history {n}", self.luck).with_details(
                self.luck, self._ago(60), self._ago(21)
            )
            for n in range(max(FEWEST_ROWS, rows))
        ]
        self.dated = self._ago(20), self._ago(1)
        self.first_closing = _closing(self._ago(60), self._ago(8))
        self.second_closing = _closing(self._ago(7), self._ago(1))

    def _ago(self, days: int) -> date:
        return self.today - timedelta(days=days)

    def set_up(self) -> None:
        self.desk.run("add_field", "milk", "fat", "--name=Fat", "--kind=number", "--decimals=1")
        self.desk.run("set_rate", "milk", RATE, "--from", self._ago(60))
        self.desk.run("set_rate", "milk", RICH_RATE, "--from", self._ago(60), "--when", f"fat>={RICH}")
        samples.write_history(self.desk.home / "history.csv", self.history, self.luck)
        self.ledger.sent.update((each.note, each) for each in self.history)

    def work(self) -> None:
        """The rest of the import races the closing too, so some of its rows may come late."""
        self._kill(
            IMPORT,
            copies=1,
            begun="SELECT 1 FROM records_record WHERE imported_id > 0 LIMIT 1",
            unfinished="SELECT 1 FROM records_import WHERE finished_at IS NULL",
        )
        with ThreadPoolExecutor(4) as desks:
            runs = [desks.submit(self._finish, IMPORT) for _ in range(2)]
            self._kill(
                self.first_closing,
                copies=2,
                begun="SELECT 1 FROM records_period",
                unfinished="SELECT 1 FROM records_job WHERE finished_at IS NULL",
            )
            runs += [desks.submit(self._finish, self.first_closing) for _ in range(2)]
            for run in runs:
                run.result()
        self.ledger.imported.update(each.note for each in self.history)

    def close_the_rest(self) -> None:
        self._finish(self.second_closing)
        self.ledger.periods = 2
        # One with no time of its own was collected today or later, which is in neither period.
        self.ledger.worth = {
            note: _worth(each) for note, each in self.ledger.sent.items() if each.collected_at
        }

    def _kill(self, command: list[str], *, copies: int, begun: str, unfinished: str) -> None:
        """Start them together, and kill them as soon as the first query finds something."""
        started: list[subprocess.Popen[bytes]] = []

        def has_begun() -> bool:
            if all(each.poll() is not None for each in started):  # None yet, or another fault ended them.
                started[:] = [self.desk.spawn([*self.desk.command, *command]) for _ in range(copies)]
            return self._finds(begun)

        try:
            eventually(has_begun, PATIENCE, pause=0.03)
            self.ledger.count(f"{command[0]} killed", sum(each.poll() is None for each in started))
        except TimeoutError:
            raise RuntimeError(f"{command[0]} never began: {self.desk.log.read_text()[-2000:]}") from None
        finally:
            self.desk.kill()
        self.ledger.count(f"{command[0]} left half done", self._finds(unfinished))

    def _finds(self, query: str) -> bool:
        with suppress(psycopg.Error, sqlite3.OperationalError):  # The database is having its own faults.
            return bool(self.desk.query(query))
        return False

    def _finish(self, command: list[str]) -> None:
        """As a person would, who is told that the database failed."""
        deadline = time.monotonic() + PATIENCE
        while (done := self.desk.attempt(*command)).returncode:
            if time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} kept failing: {done.stderr[-2000:]}")
            self.ledger.count("command failed and run again")


def _closing(since: date, through: date) -> list[str]:
    return ["close_period", f"--since={since}", f"--through={through}", "--reason=A generated closing"]


def _worth(collection: Collection) -> Decimal:
    rate = RICH_RATE if collection.fat and collection.fat >= RICH else RATE
    return (collection.quantity * rate).quantize(Decimal("0.01"), ROUND_HALF_UP)
