"""Run every check over some days, and gather what they find by record and by collector."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.models import User
from records.models import Record, Source, Type
from records.reports.exceptions import findings, photos, stops, timing
from records.reports.exceptions.findings import Finding, Reason, Row
from records.sheets.writer import Export
from records.values import earth, quantities, times
from records.values.batches import batched
from records.values.places import Place

FAR = 500  # Metres, beyond twice the fix's accuracy. A phone's own figure is right two times in three.
DAYS_AT_ONCE = 31  # So that a year takes no more memory than a month.


def dated(first: date, last: date) -> QuerySet[Record]:
    return findings.checked().filter(
        collected_at__gte=times.start_of(first), collected_at__lt=times.end_of(last)
    )


def find(first: date, last: date, *, now: datetime) -> Iterator[Finding]:
    yield from timing.backdated(times.start_of(first), times.end_of(last))
    for offset in range(0, (last - first).days + 1, DAYS_AT_ONCE):
        since = first + timedelta(days=offset)
        until = min(since + timedelta(days=DAYS_AT_ONCE - 1), last)
        # With a day on each side, for a night round and for the visit before midnight.
        around = _with_neighbours(since - stops.DAY, until + stops.DAY)
        yield from (each for each in around if since <= each.row.day <= until)
        yield from photos.reused(dated(since, until))
        yield from photos.overdue(dated(since, until), now=now)


def _with_neighbours(first: date, last: date) -> Iterator[Finding]:
    # "Nothing today" is often said of several stops at once, and from wherever the collector heard it.
    rows = findings.read(dated(first, last).filter(quantity__gt=0).order_by("collected_at", "id"))
    if not rows:
        return
    types, rounds = Type.objects.in_bulk(), stops.Rounds(first, last)
    shared = set(Source.objects.filter(shared=True).values_list("id", flat=True))
    visits = [row for row in rows if row.source_id not in shared]
    yield from _outside_range(rows, types)
    yield from rounds.unusual(visits, types)
    yield from _far(visits)
    yield from rounds.off_round(visits)
    yield from timing.too_soon(visits)
    yield from timing.in_one_minute(visits)


def _outside_range(rows: Sequence[Row], types: Mapping[int, Type]) -> Iterator[Finding]:
    for row in rows:
        if not (type := types[row.type_id]).is_plausible(row.quantity):
            if type.low and row.quantity < type.low:
                text, limit = _("Less than the type's range, which starts at %(limit)s."), type.low
            else:
                text, limit = _("More than the type's range, which ends at %(limit)s."), type.high or 0
            yield Finding(row, Reason.RANGE, text % {"limit": quantities.with_unit(limit, type.unit)})


def _far(rows: Sequence[Row]) -> Iterator[Finding]:
    if not (rows := [row for row in rows if row.latitude is not None]):
        return
    placed = Source.objects.filter(latitude__isnull=False, longitude__isnull=False)
    places: dict[int, Any] = {id: place for id, *place in placed.values_list("id", "latitude", "longitude")}
    for row in rows:
        if row.latitude is not None and row.longitude is not None and row.source_id in places:
            metres = earth.distance(Place(*places[row.source_id]), Place(row.latitude, row.longitude))
            if metres > FAR + 2 * (row.accuracy or 0):
                text = _("Saved %(distance)s km from where it is said to have been collected.")
                yield Finding(
                    row, Reason.FAR, text % {"distance": quantities.shown(round(metres / 100) * 100)}
                )


def by_record(found: Iterable[Finding]) -> list[list[Finding]]:
    """The last to arrive comes first."""
    its = defaultdict(list)
    for each in found:
        its[each.row].append(each)
    latest = sorted(its, key=lambda row: (row.received_at, row.collected_at, row.id), reverse=True)
    return [its[row] for row in latest]


def with_records(listed: Iterable[list[Finding]]) -> Iterator[tuple[Record, list[Finding]]]:
    for batch in batched(listed, 500):
        records = Record.objects.in_full().in_bulk([its[0].row.id for its in batch])
        yield from ((records[its[0].row.id], its) for its in batch)


@dataclass(frozen=True)
class Count:
    collector: User
    records: int
    reasons: Counter[Reason]


def by_collector(listed: Sequence[list[Finding]]) -> list[Count]:
    """Whoever has the most comes first."""
    records = Counter(its[0].row.collector_id for its in listed)
    reasons: dict[int, Counter[Reason]] = defaultdict(Counter)
    for its in listed:
        reasons[its[0].row.collector_id].update(each.reason for each in its)
    people = User.objects.in_bulk(records).values()
    counts = (Count(person, records[person.id], reasons[person.id]) for person in people)
    return sorted(counts, key=lambda count: (-count.records, count.collector.username))


def export(listed: Iterable[list[Finding]]) -> Export:
    """A line for each reason."""

    def lines() -> Iterator[list[Any]]:
        for record, its in with_records(listed):
            who = [record.collector.username, record.source.code, record.source.name]
            what = [record.type.code, quantities.exact(record.quantity), record.type.unit]
            when = [record.collected_at, record.received_at]
            for each in its:
                yield [str(record.id), record.receipt, each.reason.value, each.words, *who, *what, *when]

    columns = (
        "id receipt reason details collector source source_name type quantity unit collected_at received_at"
    )
    return Export("exceptions", columns.split(), lines())
