"""Everything that bears on what one source gave in a period."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from uuid import UUID

from django.db.models import Q

from records.models import Dispute, Event, Record, Source
from records.reports import totals, versions
from records.values import fields, times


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
    lines: list[Line]  # Void records too, and those that have left.
    absorbed: list[Source]  # Those that were merged into this one.
    held: list[Dispute]
    totals: list[totals.Total]


def of(source: Source, first: date, last: date) -> Statement:
    start, end = times.start_of(first), times.end_of(last)
    period = {"collected_at__gte": start, "collected_at__lt": end}
    here = Q(**period, source=source)
    its = Record.objects.in_full().filter(here)
    # Only a correction changes a date, and each change of source names the one that it left.
    redated = Record.objects.in_full().filter(source=source, corrected=True).exclude(here)
    moved = Record.objects.in_full().filter(
        Q(**period) | Q(corrected=True), id__in=Event.objects.filter(former_source=source).values("record")
    )
    moved = moved.exclude(source=source)

    history: dict[UUID | None, list[Event]] = defaultdict(list)
    changes = Event.objects.exclude(type="record.approved").select_related("actor").order_by("id")
    for records in (its.exclude(changed_at=None), redated, moved):
        for event in changes.filter(record__in=records.values("id")):
            history[event.record_id].append(event)

    def was_here(event: Event) -> bool:
        then = fields.load(event.data)
        return bool(event.version and then["source"] == source.code and start <= then["collected_at"] < end)

    left = []
    for record in [*redated, *moved]:
        if stays := [event for event in history[record.id] if was_here(event)]:
            left.append((record, stays[-1]))

    lines = [Line(record, history[record.id]) for record in its]
    for (record, _), then in zip(left, versions.as_they_stood(left), strict=True):
        # A merge alone is told once, at the top, and not again under each line.
        lines.append(Line(then, history[record.id] if record.changed_at else [], moved_to=record))
    lines.sort(key=lambda line: (line.record.collected_at, line.record.id))
    absorbed = Source.objects.filter(merged_into=source).order_by("code")
    held = Dispute.objects.open().in_full().bearing_on(**period, source=source).order_by("collected_at")
    return Statement(source, lines, list(absorbed), list(held), totals.by_type(its))
