"""What was sent and what was acknowledged, kept apart from the server, and compared with it at the end."""

import csv
import io
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal

from tools.receiver import Receiver
from tools.site import Site


@dataclass
class Ledger:
    sent: dict[str, Decimal] = field(default_factory=dict)  # By the note, which names each submission.
    acknowledged: dict[str, set[str]] = field(default_factory=dict)  # The record ids that it was given.
    faults: Counter[str] = field(default_factory=Counter)

    def against_rows(self, rows: list[tuple[str, Decimal]]) -> dict[str, int]:
        stored = Counter(note for note, _ in rows)
        return {
            "sent": len(self.sent),
            "duplicated": sum(count - 1 for count in stored.values()),
            "acknowledged and lost": len(self.acknowledged.keys() - stored.keys()),
            "never acknowledged": len(self.sent.keys() - self.acknowledged.keys()),
            "altered": sum(self.sent.get(note) != quantity for note, quantity in rows),
            "answered two ways": sum(len(ids) > 1 for ids in self.acknowledged.values()),
        }

    def against_site(
        self, site: Site, receiver: Receiver, feed: list[dict], totals_page: str
    ) -> dict[str, int]:
        records = list(csv.DictReader(io.StringIO(site.run("export_records"))))
        found = self.against_rows([(row["note"], Decimal(row["quantity"])) for row in records])
        ids = {row["id"] for row in records}
        heard = list(receiver.events.values())
        if self.faults["restored"]:  # It also heard of records that were lost, and made again.
            standing = {event["id"] for event in feed}
            heard = [event for event in heard if event["id"] in standing]
        told = [_created(feed), _created(heard)]
        found["events missing"] = sum(len(ids - each.keys()) for each in told)
        found["events doubled"] = sum(each.total() - len(ids & each.keys()) for each in told)
        found["false disputes"] = sum(event["data"].get("kind", "lookalike") != "lookalike" for event in feed)
        total = sum(Decimal(row["quantity"]) for row in csv.DictReader(io.StringIO(totals_page)))
        found["wrong totals"] = int(total != sum(self.sent.values()))
        figures = {(row["id"], Decimal(row["quantity"])) for row in records}
        found["wrong at the receiver"] = len(figures ^ receiver.figures().items())
        found["verify failures"] = site.attempt("verify").returncode
        return found


def _created(events: list[dict]) -> Counter[str]:
    return Counter(event["data"]["id"] for event in events if event["type"] == "record.created")
