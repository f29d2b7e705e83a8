"""A closed period's statement for each source, made only of what was frozen."""

import functools
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db.models import OuterRef, Subquery

from records.models import Event, Payment, Period, PeriodLine, Type
from records.pay.lines import Line
from records.values import kinds, quantities, times
from records.values.batches import batched

SOURCES_AT_A_TIME = 50


class Row(NamedTuple):
    """A line in words. A print job has tens of thousands, so a template only has to place them."""

    record_id: UUID
    receipt: str
    day: str
    time: str
    type: Type
    quantity: str
    readings: str  # Its numbers and choices, which a rate may depend on.
    rate: str
    amount: str
    cause: str
    reason: str


class Sum(NamedTuple):
    type: Type
    records: int
    quantity: int
    amount: int


@dataclass(frozen=True)
class Statement:
    payment: Payment
    rows: list[Row]
    adjustments: list[Row]
    sums: list[Sum]  # Of the rows.


def sums(lines: Iterable[Any], types: dict[int, Type]) -> list[Sum]:
    """By type, with deductions last."""
    counts: Counter[int] = Counter()
    quantity: Counter[int] = Counter()
    amount: Counter[int] = Counter()
    for line in lines:
        counts[line.type_id] += 1
        quantity[line.type_id] += line.quantity
        amount[line.type_id] += line.amount
    found = (Sum(types[id], counts[id], quantity[id], amount[id]) for id in counts)
    return sorted(found, key=lambda each: (each.amount < 0, each.type.name))


def of(period: Period, payments: Iterable[Payment]) -> Iterator[Statement]:
    words = Words(period)
    then = Event.objects.filter(record=OuterRef("record"), version=OuterRef("version")).values("payload")
    frozen = period.lines.annotate(then=Subquery(then)).values_list(*Line._fields, "then", named=True)
    for some in batched(payments, SOURCES_AT_A_TIME):
        by_source = defaultdict(list)
        for line in frozen.filter(source__in=[each.source_id for each in some]):
            by_source[line.source_id].append(line)
        for payment in some:
            lines = by_source[payment.source_id]
            rows = words.rows(lines, [line.then for line in lines])
            own = sums((line for line in lines if not line.cause), words.types)
            yield Statement(
                payment, [row for row in rows if not row.cause], [row for row in rows if row.cause], own
            )


def worded(period: Period, lines: Sequence[Any]) -> list[tuple[Any, Row]]:
    """A few lines, frozen or not, in their own order."""
    made = Event.objects.filter(
        record__in=[line.record_id for line in lines], version__in={line.version for line in lines}
    )
    then = {
        (record, version): payload
        for record, version, payload in made.values_list("record", "version", "payload")
    }
    words = Words(period)
    return [(line, words.rows([line], [then[line.record_id, line.version]])[0]) for line in lines]


class Words:
    """The same few numbers and days come again and again, and each is slow to format."""

    def __init__(self, period: Period) -> None:
        self.types, self._zone = Type.objects.in_bulk(), ZoneInfo(period.zone)
        self._quantity = functools.cache(quantities.with_unit)
        self._number = functools.cache(lambda text: quantities.shown(quantities.from_plain(text)))
        self._rate = functools.cache(period.currency.rate)
        self._amount = functools.cache(period.currency.number)
        self._day = functools.cache(times.day)

    def rows(self, lines: Sequence[Any], payloads: Sequence[str]) -> list[Row]:
        """In order of time. Each payload is that of the event which made the line's version."""
        stood = [json.loads(payload) for payload in payloads]
        timed = [
            (datetime.fromisoformat(then["collected_at"]), then["receipt"], n) for n, then in enumerate(stood)
        ]
        return [self._row(lines[n], stood[n], when.astimezone(self._zone)) for when, _, n in sorted(timed)]

    def _row(self, line: Any, then: dict[str, Any], when: datetime) -> Row:
        type, plus = self.types[line.type_id], "+" if line.cause else ""
        return Row(
            line.record_id,
            then["receipt"],
            self._day(when.date(), "yMMMd" if line.cause else "MMMd"),
            f"{when:%H:%M}".replace("00:00", ""),  # Only the day was given.
            type,
            plus * (line.quantity > 0) + self._quantity(line.quantity, type.unit),
            self._readings(type, then) if then["type"] == type.code else "",
            "" if line.rate is None else self._rate(line.rate),
            plus * (line.amount > 0) + self._amount(line.amount),
            line.cause and str(PeriodLine.Cause(line.cause).label),
            line.reason,
        )

    def _readings(self, type: Type, then: dict[str, Any]) -> str:
        extra = then.get("extra") or {}
        return " · ".join(
            f"{field.label} {self._number(value) if isinstance(field.kind, kinds.Number) else value}"
            for field in type.fields
            if (value := extra.get(field.code)) and isinstance(field.kind, kinds.Number | kinds.Choice)
        )
