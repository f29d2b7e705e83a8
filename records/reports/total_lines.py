"""The lines of Totals: which there are, and their order."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery

from records.models import Record, Source, Type
from records.reports.groupings import Grouping, Scope
from records.reports.totals import Total
from records.values import times
from records.values.batches import batched


@dataclass(frozen=True)
class Line:
    group: Any
    type: Type | None  # None if it has nothing of any of several types.
    total: Total | None = None  # None if it has nothing.
    last: datetime | None = None

    def figure(self, column: str) -> Any:
        """`column` is records, total, last, or the name of a number."""
        if column == "last":
            return self.last
        if column in ("records", "total"):
            return 0 if not self.total else self.total.count if column == "records" else self.total.quantity
        averages = self.total.averages if self.total else ()
        return next((average.value for average in averages if average.field.name == column), None)


def of(records: QuerySet[Record], grouping: Grouping) -> list[Line]:
    return [Line(total.group, total.type, total) for total in grouping.totals(records)]


def with_nothing(lines: list[Line], grouping: Grouping, scope: Scope, *, today: date) -> list[Line]:
    found = {line.group for line in lines}
    missing = (group for group in grouping.expected(scope, today) if group not in found)
    return [*lines, *(Line(group, scope.type) for group in missing)]


def with_last(lines: list[Line], until: date) -> list[Line]:
    """For lines by source: when anyone last collected something of the line's type, up to that day."""
    sources, last = defaultdict(list), {}
    for line in lines:
        sources[line.type].append(line.group.id)
    its = Record.objects.live().filter(
        source=OuterRef("id"), quantity__gt=0, collected_at__lt=times.end_of(until)
    )
    for type, ids in sources.items():
        latest = (its.filter(type=type) if type else its).order_by("-collected_at").values("collected_at")
        for batch in batched(ids, 1000):
            found = Source.objects.filter(id__in=batch).values_list("id", Subquery(latest[:1]))
            last.update({(type, id): when for id, when in found})
    return [replace(line, last=last[line.type, line.group.id]) for line in lines]


def in_order(lines: Iterable[Line], grouping: Grouping, sort: str) -> list[Line]:
    """`sort` is "name" or a figure, after a minus for the most first. Each type's lines stay together."""
    column, backwards = sort.removeprefix("-"), sort.startswith("-")
    found = sorted(lines, key=lambda line: grouping.place(line.group, line.type), reverse=sort == "-name")
    if column not in ("", "name"):
        # What has no figure is the least: a source that was never collected has waited longest.
        found.sort(key=lambda line: (line.figure(column) is not None, line.figure(column)), reverse=backwards)
    return sorted(found, key=lambda line: (0, line.type.name, line.type.id) if line.type else (1,))
