"""A sheet as rows of inputs. An input is named `quantity.s12-0`: its field, then its row.

A stop's row is named by its source and turn, and a blank one by a number. So what was typed, or what a
browser restores, cannot slide to another stop when the round is edited.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.core.exceptions import BadRequest
from django.forms.utils import flatatt
from django.utils.translation import gettext as _

from records.models import Source, Type
from records.rounds.sheet_rows import Row
from records.rounds.sheets import Line
from records.values import kinds
from records.values.content import Content
from records.values.fields import FIELDS, OWN, Field
from records.values.text import storable
from records.web import own_controls

_INPUT = re.compile(r"(?P<field>.+)\.(?P<row>s[0-9]{1,9}-[0-9]{1,4}|[0-9]{1,6})")
_TYPED = ("source", "quantity", "reference", "note")


def _stop(name: str) -> tuple[int, int] | None:
    """The source's id and the turn, if it is a stop's row."""
    source, dash, turn = name.removeprefix("s").partition("-")
    return (int(source), int(turn)) if dash else None


def typed_rows(posted: Mapping[str, str]) -> list[Row]:
    """Those that have anything in them."""
    cells: dict[str, dict[str, str]] = defaultdict(dict)
    for name, text in posted.items():
        if found := _INPUT.fullmatch(name):
            cells[found["row"]][found["field"]] = text
    rows = []
    for name, its in cells.items():
        content = Content.of({key: text for key, text in its.items() if key in _TYPED or key.startswith(OWN)})
        if any(content.values()):
            another = int(its["another"]) if re.fullmatch("[0-9]{1,4}", its.get("another", "")) else None
            rows.append(Row(name, content, another=another, sure=its.get("sure", "")))
    stops = {row: stop for row in rows if (stop := _stop(row.name))}
    sources = Source.objects.in_bulk([source for source, _turn in stops.values()])
    for row, (source, turn) in stops.items():
        if source not in sources:
            raise BadRequest("A row names no source.")
        row.content, row.turn = row.content.but(source=sources[source].code), turn
    return rows


def columns(type: Type, returned: Sequence[Row]) -> list[Field]:
    """In the order of the printed sheet. A field that is no longer asked stays while it has a value."""
    filled = {name for row in returned for name in row.content.own()}
    own = [field for field in type.fields if not field.retired or field.name in filled]
    own += [own_controls.stray(storable(name), []) for name in sorted(filled - {each.name for each in own})]
    usual = {field.name: field for field in FIELDS}
    return [usual["quantity"], *own, usual["note"], usual["reference"]]


@dataclass(frozen=True)
class Cell:
    attributes: str
    value: str
    choices: list[str] | None


@dataclass(frozen=True)
class Shown:
    name: str
    line: Line | None  # None for a blank row.
    row: Row | None  # What came back.
    cells: list[Cell]
    spare: int = 0  # Columns with no cell, where the line's entries are shown.


def shown(
    lines: Sequence[Line], returned: Sequence[Row], fields: Sequence[Field], blanks: int
) -> list[Shown]:
    """Every line, with its row if that came back; then the other rows that did, and some empty ones."""
    by_source = {stop[0]: row for row in returned if (stop := _stop(row.name))}
    found = []
    for line in lines:
        row = by_source.get(line.source.id)
        name = row.name if row else f"s{line.source.id}-{line.turn}"
        # A stop that is done keeps its quantity's cell. Were it skipped, whoever types down the paper
        # would give its amount to the next stop.
        asked = fields[:1] if line.entries and not row else fields
        cells = _cells(name, row, asked, line.source.name)
        found.append(Shown(name, line, row, cells, spare=len(fields) - len(asked)))
    placed = {each.row for each in found}
    others: list[tuple[str, Row | None]] = [(row.name, row) for row in returned if row not in placed]
    last = max((int(name) for name, _row in others if name.isdecimal()), default=0)
    others += [(str(last + number), None) for number in range(1, blanks + 1)]
    return found + [
        Shown(name, None, row, _cells(name, row, fields, _("Other source"))) for name, row in others
    ]


def _cells(name: str, row: Row | None, fields: Sequence[Field], whose: str) -> list[Cell]:
    def cell(field: Field) -> Cell:
        value, choices = storable(row.content[field.name]) if row else "", None
        if isinstance(field.kind, kinds.Choice):
            choices = list(dict.fromkeys(["", *field.kind.offered, value]))
        attributes = {
            "name": f"{field.name}.{name}",
            "aria-label": f"{field.label}: {whose}",
            "aria-invalid": "true" if row and field.name in row.errors else None,
            "aria-describedby": f"about-{name}" if row else None,
            "inputmode": "decimal" if isinstance(field.kind, kinds.Quantity) else None,
        }
        return Cell(flatatt(attributes), value, choices)

    return [cell(field) for field in fields]
