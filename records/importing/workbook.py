"""Read a workbook on standard input and write its sheets as JSON.

It is a program of its own so that its memory can be capped: one stray cell in a sheet's far corner
makes the reader ask for gigabytes, and abort.
"""

import io
import json
import resource
import sys
from contextlib import suppress
from datetime import date, time, timedelta

from python_calamine import CalamineWorkbook, SheetVisibleEnum

MEMORY = 2**30
DATE = "\0"  # Marks a cell that the spreadsheet has turned into a date.


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e15 else repr(cell)
    return f"{DATE}{cell}" if isinstance(cell, date | time | timedelta) else str(cell)


def main() -> None:
    with suppress(ValueError, OSError):  # Not every system has this limit.
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    sheets = {
        sheet.name: [
            list(map(_text, row))
            for row in book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
        ]
        for sheet in book.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible
    }
    json.dump(sheets, sys.stdout)


if __name__ == "__main__":
    main()
