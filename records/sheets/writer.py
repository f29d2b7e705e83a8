"""Write an export as CSV, JSON Lines or xlsx, in constant memory, so that text stays text."""

import csv
import io
import json
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import IO, Any

import xlsxwriter
from django.utils import timezone
from django.utils.translation import gettext as _

from records.sheets import formulas
from records.values import quantities
from records.values.batches import batched

ROWS_IN_A_SHEET = 2**20 - 1
ROWS_IN_A_CHUNK = 1000
LONGEST_CELL = 32_767  # In xlsx, counted in UTF-16.
# Text that a spreadsheet would read as a number or a date, and so change. A plain whole number is safe.
_MANGLED = re.compile(r"(?![1-9][0-9]{0,10}$)[0-9][0-9 .,:/Ee-]{0,250}")
# In a code, letters are no protection either: MAR1, 1E+5, 12%, TRUE.
_MANGLED_CODE = re.compile(
    r"(?![1-9][0-9]{0,10}$)(?=.*[0-9])[\w(][\w .,:/+%()-]{0,250}|true|false", re.IGNORECASE
)
_CODES = ("account", "code", "source", "reference", "receipt", "record_receipt")


@dataclass(frozen=True)
class Export:
    """A cell is text, an int, a Decimal, a date, a time with its zone, or None."""

    name: str
    columns: list[str]
    rows: Iterable[Iterable[Any]]


def csv_for_programs(export: Export) -> Iterator[str]:
    zone = timezone.get_current_timezone()

    def cell(column: str, value: Any) -> Any:
        if isinstance(value, datetime):
            return value.astimezone(zone).isoformat()
        if isinstance(value, str) and not formulas.is_phone_number(value):
            return formulas.disarm(value)
        return value

    return _csv(export, cell, ",")


def jsonl(export: Export) -> Iterator[str]:
    """Text exactly as it is stored. A quantity is a string, since a reader's floats would round it."""
    zone = timezone.get_current_timezone()

    def text(value: Any) -> str:
        return value.astimezone(zone).isoformat() if isinstance(value, datetime) else str(value)

    for rows in batched(export.rows, ROWS_IN_A_CHUNK):
        objects = (dict(zip(export.columns, row, strict=True)) for row in rows)
        yield "".join(json.dumps(each, default=text) + "\n" for each in objects)


def csv_for_people(export: Export) -> Iterator[str]:
    """As a spreadsheet in the site's locale opens it on a double click."""
    zone, mark = timezone.get_current_timezone(), quantities.decimal_mark()

    def cell(column: str, value: Any) -> Any:
        if isinstance(value, str):
            text = formulas.disarm(value)
            mangled = _MANGLED_CODE if column in _CODES else _MANGLED
            return f'="{text}"' if mangled.fullmatch(text) else text
        if isinstance(value, datetime):
            return value.astimezone(zone).isoformat(" ", "seconds")[:19]
        return str(value).replace(".", mark) if isinstance(value, Decimal) else value

    return _csv(export, cell, ";" if mark == "," else ",")


def _csv(export: Export, cell: Callable[[str, Any], Any], delimiter: str) -> Iterator[str]:
    yield "\ufeff" + delimiter.join(export.columns) + "\r\n"  # Without the mark, Excel garbles accents.
    for rows in batched(export.rows, ROWS_IN_A_CHUNK):
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter).writerows(map(cell, export.columns, row) for row in rows)
        yield text.getvalue()


def xlsx(export: Export, file: IO[bytes]) -> None:
    """If the rows raise an exception, nothing is packed and nothing is left on disk."""
    with tempfile.TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "remove_timezone": True, "use_zip64": True, "tmpdir": scratch}
        book = xlsxwriter.Workbook(file, options)
        try:
            _fill(book, export)
            book.close()
        finally:
            for sheet in book.worksheets():
                sheet.row_data_fh.close()


def _fill(book: Any, export: Export) -> None:
    zone = timezone.get_current_timezone()
    bold, as_text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
    as_day, as_time = (book.add_format({"num_format": f"yyyy-mm-dd{time}"}) for time in ("", " hh:mm"))

    def new_sheet() -> Any:
        sheet = book.add_worksheet(f"{export.name} {len(book.worksheets()) + 1}".removesuffix(" 1"))
        sheet.set_column(0, len(export.columns) - 1, 17)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, export.columns, bold)
        return sheet

    sheet, line = new_sheet(), 0
    for row in export.rows:
        sheet, line = (sheet, line + 1) if line < ROWS_IN_A_SHEET else (new_sheet(), 1)
        for column, value in enumerate(row):
            if isinstance(value, datetime):
                sheet.write_datetime(line, column, value.astimezone(zone), as_time)
            elif isinstance(value, date):
                sheet.write_datetime(line, column, value, as_day)
            elif isinstance(value, int | Decimal):
                sheet.write_number(line, column, value)
            elif value:
                text = _fitted(str(value))
                if text.startswith("<r>"):  # The library would take this for its own markup.
                    sheet.write_rich_string(line, column, text[0], as_text, text[1:], as_text)
                else:
                    sheet.write_string(line, column, text, as_text)


def _fitted(text: str) -> str:
    """Text that a cell cannot hold starts by saying so, where it is seen."""
    units = text.encode("utf-16-le")
    if len(units) <= 2 * LONGEST_CELL:
        return text
    notice = _("[Cut to fit this cell. The CSV export has all %(count)s characters.]") % {"count": len(text)}
    room = LONGEST_CELL - len(notice) - 1
    return f"{notice} {units[: 2 * room].decode('utf-16-le', 'ignore')}"
