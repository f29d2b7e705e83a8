"""Everything that bears on what one source gave in a period."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet

from records.db import keyset
from records.models import Dispute, Event, Record, Source
from records.reports import totals, versions
from records.values import fields, payloads, times
from records.values.batches import batched


class Place(NamedTuple):
    """Where a line comes in a statement. It is small, so that only one page's lines need be read whole."""

    collected_at: datetime
    record: UUID
    last_here: int | None = None  # If the record has left, the event of its last version here.


@dataclass(frozen=True)
class Line:
    record: Record  # As it is now, or as it last stood on this statement if it has left.
    history: list[Event]  # If the office changed it.
    moved_to: Record | None = None  # As it is now, under another source or date.

    @property
    def counts(self) -> bool:
        return self.record.live and not self.moved_to


@dataclass(frozen=True)
class Statement:
    source: Source
    places: list[Place]  # Of void records too, and of those that have left.
    absorbed: list[Source]  # Those that were merged into this one.
    held: QuerySet[Dispute]
    totals: list[totals.Total]


def of(source: Source, first: date, last: date) -> Statement:
    """Call it, and read its lines, in one snapshot."""
    start, end = times.start_of(first), times.end_of(last)
    period = {"collected_at__gte": start, "collected_at__lt": end}
    its = Record.objects.filter(**period, source=source)
    absorbed = list(Source.objects.filter(merged_into=source).order_by("code"))
    places = [Place(*row) for row in its.values_list("collected_at", "id")]
    places += _left(source, absorbed, start, end)
    held = Dispute.objects.open().in_full().bearing_on(**period, source=source).order_by("collected_at")
    return Statement(source, sorted(places), absorbed, held, totals.with_averages(its))


def _left(source: Source, absorbed: list[Source], start: datetime, end: datetime) -> list[Place]:
    """Also those that left a source which has since been merged into this one."""
    known_as = {each.code: each for each in (source, *absorbed)}
    moves = Event.objects.filter(former_source__in=list(known_as.values()))
    period = Q(collected_at__gte=start, collected_at__lt=end)
    # Only a correction changes a date, and each change of source names the one that it left.
    redated = Record.objects.filter(source=source, corrected=True).exclude(period)
    moved = Record.objects.filter(period | Q(corrected=True), id__in=moves.values("record"))
    latest = {}
    for records in (redated, moved.exclude(source=source)):
        its = _changes().filter(record__in=records.values("id"), version__isnull=False)
        for id, record, payload in its.values_list("id", "record", "payload").iterator():
            then = fields.load(payloads.read(payload))
            if then["source"] in known_as and start <= then["collected_at"] < end:
                latest[record] = Place(then["collected_at"], record, id)
    return list(latest.values())


def _changes() -> QuerySet[Event]:
    return Event.objects.exclude(type="record.approved").order_by("id")


def lines(places: Sequence[Place]) -> Iterator[Line]:
    for some in batched(places, keyset.BATCH):
        yield from _lines(some)


def _lines(places: Sequence[Place]) -> Iterator[Line]:
    records = Record.objects.in_full().in_bulk([place.record for place in places])
    # A merge alone is told once, at the top, and not again under each line.
    changed = [id for id, record in records.items() if record.changed_at]
    history: dict[UUID | None, list[Event]] = defaultdict(list)
    for event in _changes().filter(record__in=changed).select_related("actor"):
        history[event.record_id].append(event)
    stays = Event.objects.in_bulk([place.last_here for place in places if place.last_here])
    left = [(records[place.record], stays[place.last_here]) for place in places if place.last_here]
    stood = {then.id: then for then in versions.as_they_stood(left)}
    for place in places:
        record = records[place.record]
        then = stood.get(record.id)
        yield Line(then or record, history[record.id], moved_to=record if then else None)
