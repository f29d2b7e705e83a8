import json
import resource
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from records.sheets.limits import LONGEST_ROW
from records.sheets.workbooks import TOO_BIG, Cell, Row, ods, xls, xlsx

MEMORY = 300 * 2**20


def _rows(file: IO[bytes]) -> Iterator[Row]:
    if file.read(2) != b"PK":
        return xls.rows(file)
    return ods.rows(file) if "content.xml" in zipfile.ZipFile(file).namelist() else xlsx.rows(file)


def _shown(cell: Cell) -> str:
    return cell if isinstance(cell, str) else cell[0]


def _filled_down(rows: Iterator[Row]) -> Iterator[Row]:
    """A merged cell shows beside each row that it covers. Its value is the first row's alone."""
    above: dict[int, tuple[Row, Cell]] = {}
    for row in rows:
        above = {
            column: (first, cell)
            for column, (first, cell) in above.items()
            if first.sheet == row.sheet and row.number <= first.merged[column]
        }
        if above and any(row.cells):
            row.cells.extend([""] * (max(above) + 1 - len(row.cells)))
            for column, (_first, cell) in above.items():
                row.cells[column] = (_shown(cell), "")
        for column in row.merged:
            if column < len(row.cells) and row.cells[column]:
                above[column] = row, row.cells[column]
        yield row


def main(seconds: int) -> None:
    for kind, most in ((resource.RLIMIT_DATA, MEMORY), (resource.RLIMIT_CPU, seconds)):
        with suppress(ValueError, OSError):  # Not every system has these limits.
            resource.setrlimit(kind, (most, most))
    try:
        for sheet, number, cells, _merged in _filled_down(_rows(sys.stdin.buffer)):
            while cells and not cells[-1]:
                cells.pop()
            if sum(len(_shown(cell)) for cell in cells) > LONGEST_ROW:
                sys.exit(TOO_BIG)
            if cells:
                print(json.dumps([sheet, number, cells]))
    except MemoryError:
        sys.exit(TOO_BIG)


main(int(sys.argv[1]))
