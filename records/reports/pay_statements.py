"""A closed period's statement for each source, made only of what was frozen."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db import models
from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.utils.translation import gettext

from records.models import Event, Payment, Period, PeriodLine, Source, Type
from records.pay import labels
from records.pay.lines import Line, Totals, not_yet_counted
from records.reports import reasons
from records.values import kinds, quantities, site_language, times
from records.values.batches import batched
from records.values.payloads import read as read_payload

SOURCES_AT_A_TIME = 50


class Row(NamedTuple):
    """A line in words. A print job has tens of thousands, so a template only has to place them."""

    record_id: UUID
    receipt: str
    collected_at: datetime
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

    @property
    def by_type(self) -> list[tuple[Type, list[Row]]]:
        """In the order of the sums."""
        each = ((sum.type, [row for row in self.rows if row.type.id == sum.type.id]) for sum in self.sums)
        return [(type, rows) for type, rows in each if rows]

    @property
    def is_money(self) -> bool:
        rows = [*self.rows, *self.adjustments]
        return bool(rows) and all(type.is_money for type in {row.type for row in rows})

    @property
    def added(self) -> list[tuple[str, int]]:
        """To its sums. If they then come to a debt, that is carried forward and nothing is paid."""
        return [
            (gettext("Adjustments"), self.payment.adjustments),
            (gettext("Brought forward"), self.payment.brought_forward),
        ]

    @property
    def height(self) -> int:
        """In lines, with headings, and two for an adjustment with its reason."""
        return len(self.rows) + len(self.sums) + 2 * len(self.adjustments)


def sums(totals: Iterable[tuple[int, ...]], types: dict[int, Type]) -> list[Sum]:
    """Those that are paid, then deductions, then those with no price."""
    return sorted((Sum(types[id], *figures) for id, *figures in totals), key=_paid_first)


def frozen_sums(lines: QuerySet[PeriodLine], types: dict[int, Type]) -> list[Sum]:
    """Of those that are no adjustment."""
    added = (models.Count("id"), models.Sum("quantity"), models.Sum("amount"))
    return sums(lines.filter(cause="").values_list("type").annotate(*added), types)


def collected(period: Period, sources: Sequence[int]) -> dict[int, list[Sum]]:
    """By source, the quantities of a period's own records. It may be the open one."""
    own = period.lines.filter(cause="") if period.closed_at else not_yet_counted(period)
    added = own.filter(source__in=sources).values_list("source", "type").order_by("type")
    types, found = labels.types(period), defaultdict(list)
    for source, type, records, quantity in added.annotate(models.Count("id"), models.Sum("quantity")):
        found[source].append(Sum(types[type], records, quantity, 0))
    return found


def _paid_first(sum: Sum) -> tuple[bool, bool, str]:
    return sum.amount <= 0, not sum.amount, sum.type.name


def of(period: Period, payments: Iterable[Payment]) -> Iterator[Statement]:
    """To hand to the sources, so in the site's language."""
    words = Words(period)
    for some in batched(payments, SOURCES_AT_A_TIME):
        by_source = defaultdict(list)
        for line in _frozen(period.lines.filter(source__in=[each.source_id for each in some])):
            by_source[line.source_id].append(line)
        for payment in some:
            lines = by_source[payment.source_id]
            own = sums(Totals(line for line in lines if not line.cause), words.types)
            with site_language.spoken():
                statement = words.statement(payment, lines, own)
            yield statement


def line_ids(payment: Payment) -> QuerySet[PeriodLine, int]:
    """To choose a `part` from. Adjustments come first."""
    lines = PeriodLine.objects.filter(period=payment.period_id, source=payment.source_id)
    return lines.order_by("-cause", "id").values_list("id", flat=True)


def part(payment: Payment, ids: Sequence[int]) -> Statement:
    """All of its sums and only these lines, in the reader's language."""
    words, lines = Words(payment.period), payment.period.lines.filter(source=payment.source_id)
    return words.statement(payment, list(_frozen(lines.filter(id__in=ids))), frozen_sums(lines, words.types))


def _frozen(lines: QuerySet[PeriodLine]) -> QuerySet[PeriodLine, Any]:
    then = Event.objects.filter(record=OuterRef("record"), version=OuterRef("version")).values("payload")
    found = {"then": Subquery(then), "receipt": F("record__receipt")}
    return lines.annotate(**found).values_list(*Line._fields, *found, named=True)


def _as_last_held(line: Any, source: Source) -> str:
    """A line that takes a record off has the version that it became under another source, and its date."""
    became = source.merged_into_id or source.id
    codes = set(Source.objects.filter(Q(id=became) | Q(merged_into=became)).values_list("code", flat=True))
    events = Event.objects.filter(record=line.record_id, version__lte=line.version).order_by("-version")
    payloads = events.values_list("payload", flat=True)
    return next((each for each in payloads if read_payload(each)["source"] in codes), line.then)


def worded(period: Period, lines: Sequence[Any]) -> list[tuple[Any, Row]]:
    """A few lines, frozen or not, in their own order."""
    made = Event.objects.filter(
        record__in=[line.record_id for line in lines], version__in={line.version for line in lines}
    )
    found = made.values_list("record", "version", "record__receipt", "payload")
    then = {(record, version): (receipt, payload) for record, version, receipt, payload in found}
    words = Words(period)
    return [(line, words.row(line, *then[line.record_id, line.version])) for line in lines]


class Words:
    """The same few numbers and days come again and again, and each is slow to format."""

    def __init__(self, period: Period) -> None:
        self.types, self._zone = labels.types(period), ZoneInfo(period.zone)
        self._quantity = functools.cache(quantities.with_unit)
        self._number = functools.cache(lambda text: quantities.shown(quantities.from_plain(text)))
        self._rate = functools.cache(period.currency.rate)
        self._amount = functools.cache(period.currency.number)
        self._day = functools.cache(times.day)
        self._discreet = reasons.Discreet()

    def statement(self, payment: Payment, lines: Sequence[Any], own: list[Sum]) -> Statement:
        moved = reasons.moved([line.record_id for line in lines if line.cause])
        rows = []
        for line in lines:
            payload = _as_last_held(line, payment.source) if line.record_id in moved else line.then
            rows.append(self.row(line, line.receipt, payload))
        rows.sort(key=lambda row: (row.collected_at, row.receipt))
        adjusted = [row for row in rows if row.cause]
        told = [
            row._replace(
                reason="" if row.record_id in moved else self._discreet.told(row.reason, payment.source)
            )
            for row in adjusted
        ]
        return Statement(payment, [row for row in rows if not row.cause], told, own)

    def row(self, line: Any, receipt: str, payload: str) -> Row:
        """The payload is that of the event which made the line's version."""
        then = read_payload(payload)
        collected_at = datetime.fromisoformat(then["collected_at"])
        when = collected_at.astimezone(self._zone)
        type, plus = self.types[line.type_id], "+" if line.cause else ""
        return Row(
            line.record_id,
            receipt,
            collected_at,
            self._day(when.date(), "yMMMd" if line.cause else "MMMd"),
            f"{when:%H:%M}".replace("00:00", ""),  # Only the day was given.
            type,
            plus * (line.quantity > 0) + self._quantity(line.quantity, type.unit),
            self._readings(type, then) if then["type"] == type.code and not line.cause else "",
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
