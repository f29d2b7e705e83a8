"""The lines that a period would freeze. Call these inside one snapshot.

After each closing, every record's lines add up to what it was then worth. So only a record with a later
event can need an adjustment, and the cost follows the period's own work, not the site's age.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from records.db import keyset
from records.ledger import frozen
from records.ledger.frozen import Figures
from records.models import Event, Job, Period, PeriodLine, Record, Source
from records.pay.prices import Prices, Unpriced
from records.values import money
from records.values.batches import batched
from records.values.money import Currency

Heading = tuple[int, int]  # A source's id and a type's.
_COLUMNS = ("id", "source_id", "type_id", "version", "quantity", "collected_at", "extra")


class Line(NamedTuple):
    """A PeriodLine. There may be 100,000, so it is no model."""

    record_id: UUID
    source_id: int
    type_id: int
    version: int
    quantity: int
    rate: int | None
    amount: int
    cause: str = ""
    reason: str = ""


def _merges() -> dict[int, int]:
    merged = Source.objects.exclude(merged_into=None).values_list("id", "merged_into")
    return {id: into for id, into in merged if into}


@dataclass
class Pricer:
    prices: Prices
    currency: Currency
    # A merged source's lines and debts count as those of the one that it became. Otherwise all that it was
    # ever paid for would be paid again.
    became: dict[int, int] = field(default_factory=_merges)
    unpriced: list[UUID] = field(default_factory=list)

    def payee(self, source_id: int) -> int:
        return self.became.get(source_id, source_id)

    def line(self, row: Any) -> Line:
        """For a live record that the prices cover. If none fits, it is noted and is worth nothing."""
        try:
            rate = self.prices.rate(row.type_id, row.collected_at, row.extra)
            amount = self.currency.worth(row.quantity, rate or 0)
            if abs(amount) >= money.LIMIT:
                raise Unpriced
        except Unpriced:
            self.unpriced.append(row.id)
            rate, amount = None, 0
        return Line(row.id, self.payee(row.source_id), row.type_id, row.version, row.quantity, rate, amount)


def live_between(first: Period, last: Period) -> Iterator[Any]:
    dated = Record.objects.live().filter(collected_at__gte=first.starts_at, collected_at__lt=last.ends_at)
    return keyset.stream(dated.values_list(*_COLUMNS, named=True), ("collected_at", "id"))


def changed_since(first: Period, last: Period) -> QuerySet[Event]:
    """The events since the last closing that may need an adjustment."""
    # A union, because with OR SQLite reads every event that there has ever been.
    ids = Event.objects.values("id")
    unread = ids.filter(number__gt=last.events_read).union(ids.filter(number=None), all=True)
    later = Event.objects.filter(id__in=unread, version__isnull=False)
    closed_day = Q(record__collected_at__gte=first.starts_at, record__collected_at__lt=last.ends_at)
    counted = Exists(PeriodLine.objects.filter(record=OuterRef("record")))
    return later.exclude(type="record.approved").filter(closed_day | (~Q(type="record.created") & counted))


def adjustments(pricer: Pricer, first: Period, last: Period) -> tuple[list[Line], set[UUID]]:
    """Since `last` was closed. Also gives the records that these settle, which need no line of their own."""
    found: list[Line] = []
    settled: set[UUID] = set()
    changed = sorted(set(changed_since(first, last).values_list("record", flat=True)))
    for ids in batched(changed, keyset.BATCH):
        counted: dict[UUID, list[tuple[Heading, Figures]]] = defaultdict(list)
        lines = PeriodLine.objects.filter(record__in=ids)
        for id, source_id, type_id, *figures in lines.values_list(
            "record", "source", "type", "quantity", "amount"
        ):
            counted[id].append(((pricer.payee(source_id), type_id), tuple(figures)))
        rows = Record.objects.filter(id__in=ids).values_list(
            *_COLUMNS, "status", "reason", "corrected", named=True
        )
        for row in rows.order_by("collected_at", "id"):
            if frozen.net(counted[row.id]) or row.collected_at < last.ends_at:
                settled.add(row.id)
                found += _adjusted(pricer, row, counted[row.id])
    return found, settled


def _adjusted(pricer: Pricer, row: Any, counted: list[tuple[Heading, Figures]]) -> Iterator[Line]:
    live = row.status != Record.Status.VOID
    line = pricer.line(row) if live and pricer.prices.cover(row.collected_at) else None
    now: dict[Heading, Figures] = (
        {(line.source_id, line.type_id): (line.quantity, line.amount)} if line else {}
    )
    cause = _cause(row, counted)
    for heading, (quantity, amount) in frozen.gaps(now, counted).items():
        rate = line.rate if line and heading in now else None
        yield Line(row.id, *heading, row.version, quantity, rate, amount, cause, row.reason)


def _cause(row: Any, counted: list[tuple[Heading, Figures]]) -> str:
    if row.status == Record.Status.VOID:
        return PeriodLine.Cause.VOIDED.value
    if frozen.net(counted) or row.corrected:
        return PeriodLine.Cause.CORRECTED.value
    return (PeriodLine.Cause.REINSTATED if counted or row.reason else PeriodLine.Cause.LATE).value


def being_written() -> Job | None:
    return Job.objects.unfinished().filter(kind=Job.Kind.CLOSE).first()


def written() -> QuerySet[Period]:
    """The closed periods whose lines and payments are all there. A period has the id of its job."""
    return Period.objects.exclude(id__in=Job.objects.unfinished().values("id"))


def pending() -> list[Line]:
    """The adjustments that the next period will carry, were none of them dated in it."""
    if being_written() or not (closed := list(Period.objects.all())):
        return []
    return adjustments(Pricer(Prices(closed), closed[-1].currency), closed[0], closed[-1])[0]
