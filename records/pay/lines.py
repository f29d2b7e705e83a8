"""The lines that a period would freeze. Call these inside one snapshot.

After each closing, every record's lines add up to what it was then worth. So only a record with a later
event can need an adjustment, and the cost follows the period's own work, not the site's age.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Sum

from records.db import keyset
from records.ledger import frozen
from records.ledger.frozen import Figures
from records.models import Event, Job, Period, PeriodLine, Record, Source
from records.pay.prices import Prices, Unpriced
from records.sheets.spool import Spool
from records.values import money
from records.values.batches import batched
from records.values.money import Currency

Heading = tuple[int, int]  # A source's id and a type's.
_COLUMNS = ("id", "source_id", "type_id", "version", "quantity", "collected_at", "extra")


class Line(NamedTuple):
    """A PeriodLine. There may be a million, so it is no model. Its fields are in the table's order."""

    record_id: UUID
    source_id: int
    type_id: int
    version: int
    quantity: int
    rate: int | None
    amount: int
    cause: str = ""
    reason: str = ""


class Totals:
    """Of lines, by type."""

    def __init__(self, lines: Iterable[Any] = ()) -> None:
        self._figures: dict[int, list[int]] = defaultdict(lambda: [0, 0, 0])
        self.add(lines)

    def add(self, lines: Iterable[Any]) -> None:
        for line in lines:
            figures = self._figures[line.type_id]
            figures[0] += 1
            figures[1] += line.quantity
            figures[2] += line.amount

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        """A type's id, its records, their quantity and their amount."""
        return ((type_id, *figures) for type_id, figures in self._figures.items())


@dataclass
class Adjustments:
    lines: Spool[Line] = field(default_factory=Spool)  # On disk: an import into closed days makes one a row.
    amounts: Counter[int] = field(default_factory=Counter)  # By source.
    # Live records dated after the closed periods that need no line of their own, with their source and time.
    settled: dict[UUID, tuple[int, datetime]] = field(default_factory=dict)
    imported: int = 0  # Records that came in an import, and that these are the first to pay for.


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
    unpriced: Spool[UUID] = field(default_factory=Spool)

    def payee(self, source_id: int) -> int:
        return self.became.get(source_id, source_id)

    def paid_as(self, payees: set[int]) -> set[int]:
        """These, and the sources that were merged into them."""
        return payees | {id for id, into in self.became.items() if into in payees}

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


def closed_pricer() -> Pricer | None:
    """For the closed days, if there are any."""
    closed = list(Period.objects.all())
    return Pricer(Prices(closed), closed[-1].currency) if closed else None


def debts(period: Period, pricer: Pricer) -> Counter[int]:
    """By source, what it left below zero."""
    found: Counter[int] = Counter()
    ended = period.payments.annotate(end=F("earned") + F("adjustments") + F("brought_forward"))
    for source_id, amount in ended.filter(end__lt=0).values_list("source", "end"):
        found[pricer.payee(source_id)] += amount
    return found


def live_between(first: Period, last: Period) -> QuerySet[Record]:
    return Record.objects.live().filter(collected_at__gte=first.starts_at, collected_at__lt=last.ends_at)


def not_yet_counted(period: Period) -> QuerySet[Record]:
    """The open period's records, without those that were counted in a closed one and then dated later."""
    its_lines = PeriodLine.objects.filter(record=OuterRef("id")).values("record")
    return live_between(period, period).exclude(
        Exists(its_lines.annotate(net=Sum("quantity")).exclude(net=0))
    )


def to_price(records: QuerySet[Record]) -> Iterator[list[Any]]:
    """Batches of rows for `Pricer.line`, in order of time."""
    return keyset.batches(records.values_list(*_COLUMNS, named=True), ("collected_at", "id"))


def changed_by(events: QuerySet[Event], first: Period, last: Period) -> QuerySet[Event, UUID]:
    """The ids of the records that may need an adjustment because of these events."""
    closed_day = Q(record__collected_at__gte=first.starts_at, record__collected_at__lt=last.ends_at)
    counted = Exists(PeriodLine.objects.filter(record=OuterRef("record")))
    changes = events.filter(version__isnull=False).exclude(type="record.approved")
    adjusting = changes.filter(closed_day | (~Q(type="record.created") & counted))
    return adjusting.order_by().values_list("record", flat=True)


def events_after(number: int) -> QuerySet[Event]:
    """With those that have no number yet."""
    # A union, because with OR SQLite reads every event that there has ever been.
    ids = Event.objects.values("id")
    return Event.objects.filter(id__in=ids.filter(number__gt=number).union(ids.filter(number=None), all=True))


def adjustments(
    pricer: Pricer, first: Period, last: Period, changed: Iterable[UUID] | None = None
) -> Adjustments:
    """Since `last` was closed. A caller that knows which records have `changed` saves the search."""
    if changed is None:
        changed = changed_by(events_after(last.events_read), first, last).iterator()
    found = Adjustments()
    # Sorted, so that the same changes give the same lines. As bytes, which take half the memory.
    in_order = (UUID(bytes=each) for each in sorted({id.bytes for id in changed}))
    for ids in batched(in_order, keyset.BATCH):
        counted: dict[UUID, list[tuple[Heading, Figures]]] = defaultdict(list)
        lines = PeriodLine.objects.filter(record__in=ids)
        for id, source_id, type_id, *figures in lines.values_list(
            "record", "source", "type", "quantity", "amount"
        ):
            counted[id].append(((pricer.payee(source_id), type_id), tuple(figures)))
        rows = Record.objects.filter(id__in=ids).values_list(
            *_COLUMNS, "status", "reason", "corrected", "imported_id", named=True
        )
        for row in rows.order_by("collected_at", "id"):
            if row.collected_at >= last.ends_at:
                if not frozen.net(counted[row.id]):
                    continue
                if row.status != Record.Status.VOID:
                    found.settled[row.id] = row.source_id, row.collected_at
            for line in _adjusted(pricer, row, counted[row.id]):
                found.lines.append(line)
                found.amounts[line.source_id] += line.amount
                if row.imported_id and line.amount and not frozen.net(counted[row.id]):
                    found.imported += 1
    return found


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


def pending(changed: Iterable[UUID] | None = None) -> Iterable[Line]:
    """The adjustments that the next period will carry, were none of them dated in it."""
    if being_written() or not (pricer := closed_pricer()):
        return []
    return adjustments(pricer, pricer.prices.periods[0], pricer.prices.periods[-1], changed).lines
