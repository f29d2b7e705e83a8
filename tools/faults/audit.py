"""The ledger against what the site holds. Each function counts what is wrong, so every count should be 0."""

import csv
import hashlib
import io
from collections import Counter, defaultdict
from dataclasses import replace
from decimal import Decimal

import httpx

from tools.faults.ledger import Ledger
from tools.faults.samples import Collection
from tools.receiver import Receiver
from tools.site import Site

Counts = dict[str, int]
LINES = """
    SELECT r.note, l.amount, l.cause FROM records_periodline l JOIN records_record r ON r.id = l.record_id"""


def of_site(ledger: Ledger, site: Site, receiver: Receiver, http: httpx.Client) -> Counts:
    """`http` is signed in as an admin."""
    rows, feed = _table(site.run("export_records")), _feed(http)
    totals = _table(http.get("/ops/totals/?by=day&since=2000-01-01&export=csv").text)
    total = sum(each.quantity for each in ledger.sent.values())
    found = of_records(ledger, [Collection.exported(row) for row in rows])
    found |= _of_events(ledger, rows, feed, receiver)
    found["wrong totals"] = int(total != sum(Decimal(row["quantity"]) for row in totals))
    if ledger.periods:
        found |= _of_photos(ledger, feed, http) | _of_pay(ledger, site, feed, http)
    return found | {"verify failures": site.attempt("verify").returncode}


def of_records(ledger: Ledger, stored: list[Collection]) -> Counts:
    notes, promised = Counter(each.note for each in stored), ledger.acknowledged.keys() | ledger.imported
    return {
        "duplicated": notes.total() - len(notes),
        "acknowledged and lost": len(promised - notes.keys()),
        "never acknowledged": len(ledger.sent.keys() - promised),
        "altered": sum(not _is_as_sent(each, ledger.sent.get(each.note)) for each in stored),
        "answered two ways": sum(len(ids) > 1 for ids in ledger.acknowledged.values()),
    }


def _is_as_sent(stored: Collection, sent: Collection | None) -> bool:
    return sent is not None and stored == replace(sent, collected_at=sent.collected_at or stored.collected_at)


def _of_events(ledger: Ledger, rows: list[dict[str, str]], feed: list[dict], receiver: Receiver) -> Counts:
    heard = list(receiver.events.values())
    if ledger.faults["restored"]:  # It also heard of records that were lost, and made again.
        standing = {event["id"] for event in feed}
        heard = [event for event in heard if event["id"] in standing]
    ids = {row["id"] for row in rows}
    told = [Counter(data["id"] for data in _data(events, "record.created")) for events in (feed, heard)]
    figures = {(row["id"], Decimal(row["quantity"])) for row in rows}
    return {
        "events missing": sum(len(ids - each.keys()) for each in told),
        "events doubled": sum(each.total() - len(ids & each.keys()) for each in told),
        "false disputes": sum(event["data"].get("kind", "lookalike") != "lookalike" for event in feed),
        "wrong at the receiver": len(figures ^ receiver.figures().items()),
    }


def _of_photos(ledger: Ledger, feed: list[dict], http: httpx.Client) -> Counts:
    added = _data(feed, "record.photo_added")
    digests = {data["note"]: data["photo"]["sha256"] for data in added}
    lost = wrong = 0
    for note in ledger.photos:
        sent, kept = ledger.sent[note], http.get(f"/api/v1/records/{min(ledger.acknowledged[note])}/photo")
        if kept.status_code != 200 or note not in digests:
            lost += 1
        elif not sent.is_shown_by(kept.content) or digests[note] != hashlib.sha256(sent.photo()).hexdigest():
            wrong += 1
    doubled = len(added) - len(ledger.photos & digests.keys())
    unanswered = sum(each.has_photo for each in ledger.sent.values()) - len(ledger.photos)
    return {"photos lost": lost + unanswered, "photos doubled": doubled, "wrong photos": wrong}


def _of_pay(ledger: Ledger, site: Site, feed: list[dict], http: httpx.Client) -> Counts:
    lines = site.query(LINES)
    ledger.count("paid as late", sum(cause == "late" for *_, cause in lines))
    notes = Counter(note for note, *_ in lines)
    periods = http.get("/api/v1/periods").json()["periods"]
    unpaid: dict[str, Decimal] = defaultdict(Decimal)  # By source.
    for note, worth in ledger.worth.items():
        unpaid[ledger.sent[note].source] += worth
    for period in periods:
        for payment in http.get(f"/api/v1/periods/{period['id']}/payments").json()["payments"]:
            unpaid[payment["source"]] -= Decimal(payment["to_pay"])
    closings = [periods, _data(feed, "period.closed")]
    return {
        "paid twice": notes.total() - len(notes),
        "never paid": len(ledger.worth.keys() - notes.keys()),
        "paid wrongly": sum(ledger.worth.get(note) != Decimal(cents) / 100 for note, cents, _ in lines),
        "wrong payments": sum(amount != 0 for amount in unpaid.values()),
        "closings doubled or lost": sum(abs(len(each) - ledger.periods) for each in closings),
    }


def _table(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text)))


def _feed(http: httpx.Client) -> list[dict]:
    feed, cursor = [], "0"
    while (page := http.get("/api/v1/events", params={"after": cursor}).json())["events"]:
        feed += page["events"]
        cursor = page["next"]
    return feed


def _data(events: list[dict], type: str) -> list[dict]:
    return [event["data"] for event in events if event["type"] == type]
