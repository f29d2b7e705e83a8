"""What the export of Totals holds."""

from collections.abc import Iterable, Iterator
from typing import Any

from records.models import Type
from records.reports import own_values
from records.reports.totals import Total
from records.sheets.writer import Export
from records.values import kinds, quantities


def totals(by: str, rows: Iterable[tuple[Any, Total]]) -> Export:
    """`by` is source, collector, day, or the name of a choice. Each number has two columns at the end."""
    numbers = sorted(field.name for field, _types in own_values.of_kind(kinds.Number, Type.objects.all()))

    def named(group: Any) -> list[Any]:
        if by in ("source", "collector"):
            return [group.code if by == "source" else group.username, group.name]
        return [group]

    def averages(total: Total) -> Iterator[Any]:
        found = {average.field.name: average for average in total.averages}
        for average in map(found.get, numbers):
            yield from (average.field.kind.cell(average.value), average.count) if average else (None, None)

    columns = [by, "name"] if by in ("source", "collector") else [by]
    columns += ["type", "records", "quantity", "unit"]
    columns += [f"{name}_{figure}" for name in numbers for figure in ("average", "records")]
    cells = (
        [
            *named(group),
            *(each.type.code, each.count, quantities.exact(each.quantity), each.type.unit),
            *averages(each),
        ]
        for group, each in rows
    )
    return Export("totals", columns, cells)
