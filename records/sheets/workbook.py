"""Read a workbook on standard input and write its sheets as JSON.

It is a program of its own so that its memory can be capped: one stray cell in a sheet's far corner
makes the reader ask for gigabytes, and abort.
"""

import io
import json
import re
import resource
import sys
import zipfile
from contextlib import suppress
from datetime import date, time, timedelta

import openpyxl
from python_calamine import CalamineWorkbook, SheetVisibleEnum

MEMORY = 2**30


def _text(cell: object) -> str:
    if isinstance(cell, float):
        if abs(cell) >= 1e15:  # A spreadsheet keeps only fifteen digits.
            return f"{cell:E}"
        return str(int(cell)) if cell.is_integer() else repr(cell)
    return f"\0{cell}" if isinstance(cell, date | time | timedelta) else str(cell)


def _has_padded_numbers(data: bytes) -> bool:
    with suppress(zipfile.BadZipFile, KeyError):
        return bool(re.search(rb'formatCode="00+"', zipfile.ZipFile(io.BytesIO(data)).read("xl/styles.xml")))
    return False


def _pad(sheets: dict[str, list[list[str]]], data: bytes) -> None:
    """417 in the format 00000 is the code 00417. Only this slower reader sees formats."""
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    for name, rows in sheets.items():
        for texts, cells in zip(rows, book[name].iter_rows(min_row=1, min_col=1), strict=False):
            for index, (text, cell) in enumerate(zip(texts, cells, strict=False)):
                if (
                    text.isdecimal()
                    and cell.data_type == "n"
                    and re.fullmatch("00+", cell.number_format or "")
                ):
                    texts[index] = text.zfill(len(cell.number_format))


def main() -> None:
    with suppress(ValueError, OSError):  # Not every system has this limit.
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    data = sys.stdin.buffer.read()
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = {
        sheet.name: [
            list(map(_text, row))
            for row in book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
        ]
        for sheet in book.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible
    }
    if _has_padded_numbers(data):
        _pad(sheets, data)
    json.dump(sheets, sys.stdout)


if __name__ == "__main__":
    main()
