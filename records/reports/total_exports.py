"""What the export of Totals holds."""

from collections.abc import Iterable, Iterator
from typing import Any

from records.models import Type
from records.reports import own_values
from records.reports.groupings import Grouping
from records.reports.total_lines import Line
from records.sheets.writer import Export
from records.values import kinds, quantities


def totals(by: str, grouping: Grouping, lines: Iterable[Line], *, with_last: bool) -> Export:
    """Each number has two columns, after those that every site has."""
    numbers = sorted(field.name for field, _types in own_values.of_kind(kinds.Number, Type.objects.all()))

    def cells(line: Line) -> Iterator[Any]:
        yield from grouping.cells(line.group)
        yield from (line.type and line.type.code, line.figure("records"))
        yield from (quantities.exact(line.figure("total")), line.type and line.type.unit)
        found = {average.field.name: average for average in line.total.averages} if line.total else {}
        for average in map(found.get, numbers):
            yield from (average.field.kind.cell(average.value), average.count) if average else (None, None)
        if with_last:
            yield line.last

    columns = [*grouping.columns(by), "type", "records", "quantity", "unit"]
    columns += [f"{name}_{figure}" for name in numbers for figure in ("average", "records")]
    if with_last:
        columns.append("last_collected_at")
    return Export("totals", columns, (list(cells(line)) for line in lines))
