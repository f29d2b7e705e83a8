"""The columns of a list of sources that hold phone numbers, accounts and coordinates.

Such lists have gaps and remarks in them, so a cell that cannot be read is left out and its row is imported.
"""

from collections.abc import Mapping

from django.utils.translation import gettext as _

from records.catalog import source_details
from records.catalog.source_details import PLACE
from records.models import Source
from records.sheets import cells, reader
from records.sheets.cells import DATE
from records.sheets.reader import Table

HEADINGS = {
    "phone": ("phone", "phone number", "phone no", "mobile", "mobile number", "telephone", "tel"),
    "account": ("account", "account number", "account no"),
    "latitude": ("latitude", "lat"),
    "longitude": ("longitude", "long", "lon", "lng"),
}
NO_ACCOUNT = ("-", "--", "?", "n/a", "na", "nan", "nil", "no", "none", "null")
FEWEST_DIGITS = 5  # Of a phone number.


def usual(table: Table) -> dict[str, int]:
    """The columns that are plainly ours by their headings. Half of a place is none."""
    found = {name: index for name in HEADINGS if (index := _find(table, name)) is not None}
    whole = found.keys() >= set(PLACE)
    return {name: index for name, index in found.items() if whole or name not in PLACE}


def _find(table: Table, name: str) -> int | None:
    headings = list(map(reader.heading, table.header))
    heading = next((each for each in HEADINGS[name] if each in headings), None)
    if not heading or headings.count(heading) > 1:
        return None
    index = headings.index(heading)
    return None if name == "phone" and _holds_something_else(table, index) else index


def _holds_something_else(table: Table, index: int) -> bool:
    """Such as yes and no, or the make of the phone."""
    filled = [row[index] for _number, row in table.rows if any(row[index : index + 1])]
    numbers = (
        sum(map(str.isdecimal, cell)) >= FEWEST_DIGITS or source_details.ROUNDED.fullmatch(cell)
        for cell in filled
    )
    return bool(filled) and not any(numbers)


def take(given: Mapping[str, str], source: Source, details: source_details.Reader) -> dict[str, str]:
    """Give the source what can be read of a row's cells. Returns why each of the others is left out."""
    spoiled = {name: problem for name, cell in given.items() if (problem := _spoiled(name, cell, source))}
    typed = {name: _text(name, cell) for name, cell in given.items() if name not in spoiled}
    values, problems = details.read(typed, source)
    for name, value in values.items():
        setattr(source, name, value)
    return spoiled | problems


def _text(name: str, cell: str) -> str:
    """A cell's format may add zeros, which count, or hide digits that the workbook still has."""
    hides_digits = name in PLACE or source_details.ROUNDED.fullmatch(cell)
    return " ".join((cells.value(cell) if hides_digits else cell).split())


def _spoiled(name: str, cell: str, source: Source) -> str:
    if cell.startswith(DATE):
        return _("The spreadsheet turned it into a date. Make its column text.")
    if name == "account" and cell.lower() in NO_ACCOUNT:
        return _("%(text)s is not an account. Leave the cell empty.") % {"text": cell}
    if name == "account" and source_details.is_spoiled(source.account, copy=cell):
        text = _("%(text)s is the account %(account)s with digits lost. Make its column text.")
        return text % {"text": cell, "account": source.account}
    return cells.problem(cells.value(cell) if name in PLACE else cell)
