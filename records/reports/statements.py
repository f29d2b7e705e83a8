"""Everything that bears on what one source gave in a period."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from uuid import UUID

from records.models import Dispute, Event, Record, Source
from records.reports import totals
from records.values import times


@dataclass(frozen=True)
class Statement:
    records: list[Record]  # Void ones too, and those since corrected to another source.
    history: dict[UUID | None, list[Event]]  # Of each record that the office changed.
    held: list[Dispute]
    totals: list[totals.Total]


def of(source: Source, first: date, last: date) -> Statement:
    period = {"collected_at__gte": times.start_of(first), "collected_at__lt": times.end_of(last)}
    its = Record.objects.in_full().filter(**period, source=source)
    moved = Record.objects.in_full().filter(
        **period, id__in=Event.objects.filter(former_source=source).values("record")
    )
    records = sorted({*its, *moved}, key=lambda record: (record.collected_at, record.id))
    history = defaultdict(list)
    changes = Event.objects.filter(record__in=[record.id for record in records if record.changed_at])
    for event in changes.exclude(type="record.approved").select_related("actor").order_by("id"):
        history[event.record_id].append(event)
    held = Dispute.objects.open().in_full().bearing_on(**period, source=source).order_by("collected_at")
    return Statement(records, history, list(held), totals.by_type(its))
