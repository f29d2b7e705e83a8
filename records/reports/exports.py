"""What each export holds. `sheets.writer` writes them."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from django.db.models import Case, F, QuerySet, Value, When

from records.catalog import source_details
from records.db import keyset, transactions
from records.ledger import standings
from records.models import Dispute, Handover, Import, Record, Source, Type
from records.reports import maps, statements
from records.sheets.writer import Export
from records.values import coordinates, quantities
from records.values.fields import DETAILS, FIELDS, NAMES, OWN
from records.values.places import Place
from records.values.text import storable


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
    cells: dict[str, Callable[[Any], Any]] = {field.name: field.kind.cell for field in FIELDS}
    # A site that has no places or fields of its own has no columns for them.
    if maps.in_use():
        columns += " latitude longitude accuracy"
        cells |= dict.fromkeys(Place._fields, coordinates.exact)
    if Import.objects.exists():
        columns += " imported=imported__name"
    own = _OwnColumns()
    export = _of(
        "records", f"{columns} extra" if own.names else columns, rows, ["collected_at", "id"], **cells
    )
    if not own.names:
        return export
    type_at = first.index("type")
    lines = ([*line, *own.cells(line[type_at], extra)] for *line, extra in export.rows)
    return Export(export.name, [*export.columns[:-1], *own.names], lines)


class _OwnColumns:
    """One for each code that any type's fields have."""

    def __init__(self) -> None:
        self.kinds = {
            (type.code, each.name): each.kind for type in Type.objects.all() for each in type.fields
        }
        self.names = sorted({name for _type, name in self.kinds})

    def cells(self, type_code: str, extra: dict[str, str] | None) -> Iterator[Any]:
        for name in self.names:
            kind, text = self.kinds.get((type_code, name)), (extra or {}).get(name.removeprefix(OWN))
            yield kind.cell(kind.load(text)) if kind and text else None


def disputes(rows: QuerySet[Dispute]) -> Export:
    """For programs, which rely on the order of the first columns."""
    columns = """id kind state collector key record submitted opened_at twin cause decision reason decided_by
        decided_at result receipt record_receipt type source source_name quantity unit typed_quantity
        collected_at reference note standing"""
    return _disputes(rows, columns.split(), cause=lambda dispute: dispute.cause)


def disputes_for_people(rows: QuerySet[Dispute]) -> Export:
    columns = """receipt kind state standing opened_at collector type source source_name quantity unit
        typed_quantity collected_at reference note cause record_receipt decision reason decided_by decided_at
        id key record twin result"""
    return _disputes(rows, columns.split(), cause=lambda dispute: "\n".join(dispute.causes) or dispute.cause)


def _disputes(rows: QuerySet[Dispute], columns: list[str], cause: Callable[[Dispute], str]) -> Export:
    related, own = "collector type source record result decided_by".split(), _OwnColumns()

    def lines() -> Iterator[list[Any]]:
        with transactions.snapshot():
            for dispute in keyset.stream(rows.select_related(*related), ["opened_at", "id"]):
                cells = _dispute_cells(dispute) | {"cause": cause(dispute)}
                yield [*(cells[name] for name in columns), *_own_cells(dispute, own)]

    return Export("disputes", [*columns, *own.names], lines())


def _own_cells(dispute: Dispute, own: _OwnColumns) -> Iterable[Any]:
    if dispute.submitted or not (dispute.record and dispute.type):
        return (storable(dispute.content[name]) for name in own.names)
    return own.cells(dispute.type.code, dispute.record.extra)


def _dispute_cells(dispute: Dispute) -> dict[str, Any]:
    """What is held: as it was read, or else as typed. One that holds nothing has its record's."""
    typed = {name: storable(text) for name, text in dispute.content.items()}
    own = "id kind state key submitted opened_at collected_at decision reason decided_at".split()
    cells = {name: getattr(dispute, name) for name in own}
    for field in DETAILS:
        held = dispute.submitted or not dispute.record
        cells[field.name] = typed[field.name] if held else getattr(dispute.record, field.name)
    return cells | {
        "receipt": dispute.known_as,
        "collector": dispute.collector.username,
        "decided_by": dispute.decided_by and dispute.decided_by.username,
        "record": dispute.record_id,
        "twin": dispute.twin_id,
        "result": dispute.result_id,
        "record_receipt": dispute.record and dispute.record.receipt,
        "type": dispute.type.code if dispute.type else typed["type"],
        "unit": dispute.type and dispute.type.unit,
        "source": dispute.source and dispute.source.code,
        "source_name": dispute.source.name if dispute.source else typed["source"],
        "quantity": _amount(dispute.quantity),
        "typed_quantity": typed["quantity"],
        "standing": standings.of(dispute).state.value,
    }


def handovers(rows: QuerySet[Handover]) -> Export:
    columns = """id signed_at collector=collector__username type=type__code unit=type__unit
        expected counted difference=over held reason signed_by=signed_by__username
        until brought_forward written_off owed=left"""
    over = F("counted") - F("expected")
    rows = rows.annotate(over=over, left=F("brought_forward") - over - F("written_off"))
    amounts = ("expected", "counted", "difference", "brought_forward", "written_off", "owed")
    return _of("handovers", columns, rows, ["signed_at", "id"], **dict.fromkeys(amounts, _amount))


def sources(rows: QuerySet[Source]) -> Export:
    rows = rows.annotate(state=Case(When(active=True, then=Value("yes")), default=Value("no")))
    columns = "code name area active=state"
    if not source_details.are_in_use():
        return _of("sources", columns, rows, ["code"])
    place = dict.fromkeys(source_details.PLACE, coordinates.exact)
    return _of("sources", " ".join([columns, *source_details.NAMES]), rows, ["code"], **place)


def statement(source: Source, first: date, last: date, *, uncounted: bool) -> Export:
    """What does not count has a column of its own, so that `quantity` always sums to the total."""
    own = _OwnColumns()

    def rows() -> Iterator[list[Any]]:
        with transactions.snapshot():
            found = statements.of(source, first, last)
            for line in statements.lines(found.places):
                if line.counts or uncounted:
                    record = line.record
                    status = "moved" if line.moved_to else record.status
                    cells = _statement_cells(source, record, line.counts)
                    own_cells = own.cells(record.type.code, record.extra)
                    yield [*cells, status, record.reason, record.reference, *own_cells]
            for held in found.held.exclude(submitted="") if uncounted else []:
                cells = _statement_cells(source, held, False)
                yield [
                    *cells,
                    "held",
                    held.cause,
                    storable(held.content["reference"]),
                    *_own_cells(held, own),
                ]

    columns = "source receipt collected_at collector type quantity not_counted unit status reason reference"
    return Export("statement", [*columns.split(), *own.names], rows())


def _statement_cells(source: Source, row: Record | Dispute, counts: bool) -> list[Any]:
    amounts = [_amount(row.quantity), None] if counts else [None, _amount(row.quantity)]
    code, unit = (row.type.code, row.type.unit) if row.type else ("", "")
    return [source.code, row.receipt, row.collected_at, row.collector.username, code, *amounts, unit]
