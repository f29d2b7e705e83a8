"""Sums of live records. Different types are never added together."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from django.db.models import Count, F, QuerySet, Sum

from records.models import Record, Type
from records.models.records import LIVE

_SPLIT = 10**7


@dataclass(frozen=True)
class Total:
    type: Type
    count: int
    quantity: int
    group: Any = None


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
