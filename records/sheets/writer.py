"""Write an export as CSV or xlsx, in constant memory, so that text stays text."""

import csv
import io
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import IO, Any

import xlsxwriter
from django.utils import timezone

from records.values import quantities

ROWS_IN_A_SHEET = 2**20 - 1
# Text that a spreadsheet would read as a number or a date, and so change. A plain whole number is safe.
_MANGLED = re.compile(r"(?![1-9][0-9]{0,10}$)[0-9][0-9 .,:/Ee-]{0,250}")
# In a code, letters are no protection either: MAR1, 1E+5, 12%, TRUE.
_MANGLED_CODE = re.compile(
    r"(?![1-9][0-9]{0,10}$)(?=.*[0-9])[\w(][\w .,:/+%()-]{0,250}|true|false", re.IGNORECASE
)
_CODES = ("code", "source", "reference", "receipt", "record_receipt")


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
        return _inert(value) if isinstance(value, str) else value

    return _csv(export, cell, ",")


def csv_for_people(export: Export) -> Iterator[str]:
    """As a spreadsheet in the site's locale opens it on a double click."""
    zone, mark = timezone.get_current_timezone(), quantities.decimal_mark()

    def cell(column: str, value: Any) -> Any:
        if isinstance(value, str):
            return (
                f'="{value}"'
                if (_MANGLED_CODE if column in _CODES else _MANGLED).fullmatch(value)
                else _inert(value)
            )
        if isinstance(value, datetime):
            return value.astimezone(zone).isoformat(" ", "seconds")[:19]
        return str(value).replace(".", mark) if isinstance(value, Decimal) else value

    return _csv(export, cell, ";" if mark == "," else ",")


def _inert(text: str) -> str:
    """A spreadsheet runs text that starts like a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def _csv(export: Export, cell: Callable[[str, Any], Any], delimiter: str) -> Iterator[str]:
    yield "\ufeff" + delimiter.join(export.columns) + "\r\n"  # Without the mark, Excel garbles accents.
    rows = iter(export.rows)
    while some := list(itertools.islice(rows, 1000)):
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter).writerows(map(cell, export.columns, row) for row in some)
        yield text.getvalue()


def xlsx(export: Export, file: IO[bytes]) -> None:
    zone = timezone.get_current_timezone()
    with xlsxwriter.Workbook(
        file, {"constant_memory": True, "remove_timezone": True, "use_zip64": True}
    ) as book:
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
                elif (text := str(value or "")).startswith(
                    "<r>"
                ):  # The library would take this for its own markup.
                    sheet.write_rich_string(line, column, text[0], as_text, text[1:], as_text)
                elif text:
                    sheet.write_string(line, column, text, as_text)
