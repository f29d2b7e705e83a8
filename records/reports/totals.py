"""Sums of live records. Different types are never added together."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Any

from django.db.models import Count, F, QuerySet, Sum

from records.models import Record, Type
from records.models.records import LIVE

_SPLIT = 10**7
MOST_TALLIED = 20_000  # A busy month, and some hundredths of a second.


@dataclass(frozen=True)
class Total:
    type: Type
    count: int
    quantity: int
    group: Any = None


@dataclass(frozen=True)
class Tally:
    count: int  # Void ones too.
    totals: list[Total]
    after: datetime | None  # If there were too many, only those collected after this are in it.

    @property
    def void(self) -> int:
        return self.count - sum(total.count for total in self.totals)


def tally(records: QuerySet[Record], *, among: QuerySet[Record]) -> Tally:
    """At a cost that does not grow with the table.

    `among` is the part of their filter that an index serves. Its newest rows are all that is read, however
    few of them the rest of the filter keeps.
    """
    newest_first = among.order_by("-collected_at").values_list("collected_at", flat=True)
    after = next(iter(newest_first[MOST_TALLIED : MOST_TALLIED + 1]), None)
    if after:
        records = records.filter(collected_at__gt=after)
    return Tally(records.count(), by_type(records), after)


def by_type(records: QuerySet[Record], group: str | None = None) -> list[Total]:
    """One total for each type, and within it for each value of the field or annotation `group`."""
    columns = ["type", *filter(None, [group])]
    # Summed in two halves, because SQLite's 64-bit sum would overflow on the largest quantities.
    rows = (
        records.filter(LIVE)
        .order_by()
        .values(*columns)
        .annotate(count=Count("*"), high=Sum(F("quantity") / _SPLIT), low=Sum(F("quantity") % _SPLIT))
    )
    types = Type.objects.in_bulk()
    found = [
        Total(types[row["type"]], row["count"], row["high"] * _SPLIT + row["low"], group and row[group])
        for row in rows
    ]
    return sorted(found, key=lambda total: (total.type.name, total.type.id))


def combined(totals: Iterable[Total]) -> list[Total]:
    """One total for each type, from totals that are in order of type."""
    groups = [(type, list(its)) for type, its in groupby(totals, key=lambda total: total.type)]
    return [Total(type, sum(t.count for t in its), sum(t.quantity for t in its)) for type, its in groups]
