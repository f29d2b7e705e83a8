import sys
from collections.abc import Iterator
from typing import IO, Any

import xlrd

from records.sheets.workbooks import Cell, Row, formats


def rows(file: IO[bytes]) -> Iterator[Row]:
    file.seek(0)
    book = xlrd.open_workbook(
        file_contents=file.read(), formatting_info=True, ragged_rows=True, on_demand=True, logfile=sys.stderr
    )
    for sheet in book:
        if not sheet.visibility:  # Nought is visible.
            merged: dict[int, dict[int, int]] = {}
            for top, below, column, _beyond in sheet.merged_cells:
                merged.setdefault(top, {})[column] = below
            for index in range(sheet.nrows):
                cells = [_cell(cell, book) for cell in sheet.row(index)]
                yield Row(sheet.name, index + 1, cells, merged.get(index, {}))
        book.unload_sheet(sheet.name)


def _cell(cell: Any, book: Any) -> Cell:
    match cell.ctype:
        case xlrd.XL_CELL_EMPTY | xlrd.XL_CELL_BLANK:
            return ""
        case xlrd.XL_CELL_ERROR:
            return formats.error(xlrd.error_text_from_code.get(cell.value, "#N/A"))
        case xlrd.XL_CELL_BOOLEAN:
            return str(bool(cell.value))
        case xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return formats.moment(moment.time() if 0 <= cell.value < 1 else moment)
    found = book.format_map.get(book.xf_list[cell.xf_index].format_key)
    return formats.cell(cell.value, (found and found.format_str) or "")
