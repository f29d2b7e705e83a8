"""What each export holds. `sheets.writer` writes them."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from django.db.models import Case, F, QuerySet, Value, When

from records.db import keyset, transactions
from records.models import Dispute, Handover, Record, Source
from records.reports.statements import Statement
from records.reports.totals import Total
from records.sheets.writer import Export
from records.values import quantities
from records.values.fields import FIELDS, NAMES


def _amount(quantity: int | None) -> Decimal | None:
    return None if quantity is None else quantities.exact(quantity)


def _of(name: str, columns: str, rows: QuerySet, order: list[str], **cells: Callable[[Any], Any]) -> Export:
    """Each column is `heading` or `heading=lookup`. `cells` converts the values under a heading."""
    headings = [part.partition("=")[0] for part in columns.split()]
    lookups = [part.rpartition("=")[2] for part in columns.split()]
    converted = [(headings.index(heading), convert) for heading, convert in cells.items()]

    def lines() -> Iterator[list[Any]]:
        wanted = rows.values_list(*dict.fromkeys([*lookups, *order]), named=True)
        with transactions.snapshot():
            for row in keyset.stream(wanted, order):
                line = list(row[: len(lookups)])
                for place, convert in converted:
                    line[place] = convert(line[place])
                yield line

    return Export(name, headings, lines())


def records(rows: QuerySet[Record]) -> Export:
    # Programs rely on this order, so a field that is not named here comes last.
    first = """id receipt key collector type source quantity unit collected_at received_at reference note
        status version source_name area entered_by""".split()
    lookups = {field.name: field.name + field.kind.lookup for field in FIELDS} | {
        "collector": "collector__username",
        "unit": "type__unit",
        "source_name": "source__name",
        "area": "source__area",
        "entered_by": "entered_by__username",
    }
    columns = " ".join(f"{name}={lookups.get(name, name)}" for name in dict.fromkeys([*first, *NAMES]))
    cells = {field.name: field.kind.cell for field in FIELDS}
    return _of("records", columns, rows, ["collected_at", "id"], **cells)


def disputes(rows: QuerySet[Dispute]) -> Export:
    columns = """id kind state collector=collector__username key record submitted opened_at
        twin cause decision reason decided_by=decided_by__username decided_at result"""
    return _of("disputes", columns, rows, ["opened_at", "id"])


def handovers(rows: QuerySet[Handover]) -> Export:
    columns = """id signed_at collector=collector__username type=type__code unit=type__unit
        expected counted difference=over held reason signed_by=signed_by__username"""
    rows = rows.annotate(over=F("counted") - F("expected"))
    return _of(
        "handovers", columns, rows, ["signed_at", "id"], expected=_amount, counted=_amount, difference=_amount
    )


def sources(rows: QuerySet[Source]) -> Export:
    rows = rows.annotate(state=Case(When(active=True, then=Value("yes")), default=Value("no")))
    return _of("sources", "code name area active=state", rows, ["code"])


def totals(by: str, rows: list[tuple[Any, Total]]) -> Export:
    def named(group: Any) -> list[Any]:
        return [group] if by == "day" else [group.code if by == "source" else group.username, group.name]

    columns = [by, *["name"] * (by != "day"), "type", "records", "quantity", "unit"]
    cells = (
        [*named(group), each.type.code, each.count, _amount(each.quantity), each.type.unit]
        for group, each in rows
    )
    return Export("totals", columns, cells)


def statement(source: Source, found: Statement, *, uncounted: bool) -> Export:
    """What does not count has a column of its own, so that `quantity` always sums to the total."""
    rows = []
    for record in found.records:
        counts = record.live and record.source == source
        if counts or uncounted:
            status = record.status if record.source == source else "moved"
            rows.append(_statement_row(source, record, status, record.reason, counts))
    held = [each for each in found.held if each.submitted and uncounted]
    rows += [_statement_row(source, each, "held", each.cause, False) for each in held]
    columns = "source receipt collected_at collector type quantity not_counted unit status reason"
    return Export("statement", columns.split(), rows)


def _statement_row(
    source: Source, row: Record | Dispute, status: str, reason: str, counts: bool
) -> list[Any]:
    amounts = [_amount(row.quantity), None] if counts else [None, _amount(row.quantity)]
    code, unit = (row.type.code, row.type.unit) if row.type else ("", "")
    return [
        source.code,
        row.receipt,
        row.collected_at,
        row.collector.username,
        code,
        *amounts,
        unit,
        status,
        reason,
    ]
