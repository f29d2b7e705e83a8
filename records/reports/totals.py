"""Sums of live records. Different types are never added together, and a type's own numbers are averaged."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby
from typing import Any

from django.db.models import Count, F, QuerySet, Sum

from records.models import Record, Type
from records.models.records import LIVE
from records.reports import own_values
from records.values import kinds, quantities
from records.values.fields import Field

_SPLIT = 10**7
MOST_TALLIED = 20_000  # A busy month, and some hundredths of a second.
MOST_SCATTERED = 2000  # Where they are picked out of years of others, each is a read of its own.


@dataclass(frozen=True)
class Average:
    """Of a number, weighted by quantity, over the live records that have it. Only `value` is rounded."""

    field: Field
    count: int
    quantity: int
    weighted: int  # The sum of each number times its quantity.

    @property
    def value(self) -> int | None:
        """In thousandths: to two decimals, or three if the field has them. A half is rounded up."""
        if not self.quantity:
            return None
        step = 1 if isinstance(self.field.kind, kinds.Number) and self.field.kind.decimals == 3 else 10
        divisor = self.quantity * step
        return (2 * self.weighted + divisor) // (2 * divisor) * step


@dataclass(frozen=True)
class Total:
    type: Type
    count: int
    quantity: int
    group: Any = None
    averages: tuple[Average, ...] = ()


@dataclass(frozen=True)
class Tally:
    count: int  # Void ones too.
    totals: list[Total]
    after: datetime | None  # If there were too many, only those collected after this are in it.
    records: QuerySet[Record]  # Those that are in it.

    @property
    def void(self) -> int:
        return self.count - sum(total.count for total in self.totals)


def tally(records: QuerySet[Record], *, among: QuerySet[Record], scattered: bool = False) -> Tally:
    """At a cost that does not grow with the table.

    `among` is the part of their filter that an index serves. Its newest rows are all that is read, however
    few of them the rest of the filter keeps.
    """
    most = min(MOST_SCATTERED, MOST_TALLIED) if scattered else MOST_TALLIED
    newest_first = among.order_by("-collected_at").values_list("collected_at", flat=True)
    after = next(iter(newest_first[most : most + 1]), None)
    if after:
        records = records.filter(collected_at__gt=after)
    return Tally(records.count(), with_averages(records), after, records)


def by_type(records: QuerySet[Record], group: str | None = None) -> list[Total]:
    """One total for each type, and within it for each value of the field or annotation `group`."""
    types = Type.objects.in_bulk()
    return _in_order(
        Total(types[row["type"]], row["count"], _quantity(row), group and row[group])
        for row in _sums(records, group)
    )


def _in_order(found: Iterable[Total]) -> list[Total]:
    return sorted(found, key=lambda total: (total.type.name, total.type.id))


def _sums(records: QuerySet[Record], *groups: str | None) -> Any:
    # Summed in two halves, because SQLite's 64-bit sum would overflow on the largest quantities.
    return (
        records.filter(LIVE)
        .order_by()
        .values("type", *filter(None, groups))
        .annotate(count=Count("*"), high=Sum(F("quantity") / _SPLIT), low=Sum(F("quantity") % _SPLIT))
    )


def _quantity(row: dict[str, int]) -> int:
    return row["high"] * _SPLIT + row["low"]


def with_averages(records: QuerySet[Record], group: str | None = None) -> list[Total]:
    """`by_type`, with the average of each number that any of a total's records has."""
    found, readings = by_type(records, group), _Readings()
    for field, types in own_values.of_kind(kinds.Number, {total.type for total in found}):
        # The database sums the quantity at each reading. The products would overflow it, or be rounded.
        having = records.annotate(reading=own_values.stored(field, types)).filter(reading__isnull=False)
        for row in _sums(having, group, "reading").iterator():
            key = row["type"], group and row[group], field.code
            readings.add(key, row["reading"], row["count"], _quantity(row))
    return list(map(readings.averaged, found))


def of_rows(rows: Iterable[tuple[Any, list[Any]]]) -> list[Total]:
    """`with_averages`, for groups that the database cannot tell.

    Each row is a live record's group, and then its type's id, quantity and own fields.
    """
    types, readings = Type.objects.in_bulk(), _Readings()
    numbers = {
        id: [field.code for field in type.fields if isinstance(field.kind, kinds.Number)]
        for id, type in types.items()
    }
    counts: Counter[tuple[int, Any]] = Counter()
    sums: Counter[tuple[int, Any]] = Counter()
    for group, (type_id, quantity, extra) in rows:
        counts[type_id, group] += 1
        sums[type_id, group] += quantity
        for code in numbers[type_id]:
            if extra and code in extra:
                readings.add((type_id, group, code), extra[code], 1, quantity)
    found = (Total(types[id], count, sums[id, group], group) for (id, group), count in counts.items())
    return _in_order(map(readings.averaged, found))


class _Readings:
    """The sums behind each average, by type's id, group and field's code."""

    def __init__(self) -> None:
        self._sums: dict[tuple[int, Any, str], list[int]] = defaultdict(lambda: [0, 0, 0])

    def add(self, key: tuple[int, Any, str], reading: str, count: int, quantity: int) -> None:
        its = self._sums[key]
        its[0] += count
        its[1] += quantity
        its[2] += quantity * quantities.from_plain(reading)

    def averaged(self, total: Total) -> Total:
        each = (
            (field, self._sums.get((total.type.id, total.group, field.code))) for field in total.type.fields
        )
        averages = tuple(Average(field, *its) for field, its in each if its)
        return replace(total, averages=averages) if averages else total


def combined(totals: Iterable[Total]) -> list[Total]:
    """One total for each type, from totals that are in order of type."""
    groups = [(type, list(its)) for type, its in groupby(totals, key=lambda total: total.type)]
    return [
        Total(type, sum(t.count for t in its), sum(t.quantity for t in its), averages=_pooled(type, its))
        for type, its in groups
    ]


def _pooled(type: Type, totals: list[Total]) -> tuple[Average, ...]:
    parts = defaultdict(list)
    for total in totals:
        for average in total.averages:
            parts[average.field.code].append((average.count, average.quantity, average.weighted))
    return tuple(
        Average(field, *map(sum, zip(*parts[field.code], strict=True)))
        for field in type.fields
        if field.code in parts
    )
