import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from typing import IO, Any

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import REL_NS, SHEET_MAIN_NS

from records.sheets.limits import EMPTY_ROWS
from records.sheets.workbooks import Cell, Row, formats

_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]+[0-9]+:[A-Z]+[0-9]+)["']""")
# Excel can save as "Strict Open XML", in which the library finds no sheets. Its cells differ only by these.
_STRICT = {
    b"http://purl.oclc.org/ooxml/spreadsheetml/main": SHEET_MAIN_NS.encode(),
    b"http://purl.oclc.org/ooxml/officeDocument/relationships": REL_NS.encode(),
}


def rows(file: IO[bytes]) -> Iterator[Row]:
    with zipfile.ZipFile(file) as archive:
        if any(name in archive.read("_rels/.rels") for name in _STRICT):
            with tempfile.TemporaryFile() as usual:
                _copy_with_usual_namespaces(archive, usual)
                yield from _rows(usual)
        else:
            yield from _rows(file)


def _copy_with_usual_namespaces(strict: zipfile.ZipFile, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w") as usual:
        for name in strict.namelist():
            with strict.open(name) as part, usual.open(name, "w") as copy:
                start = part.read(2**20)  # They are declared at the top.
                for theirs, ours in _STRICT.items():
                    start = start.replace(theirs, ours)
                copy.write(start)
                shutil.copyfileobj(part, copy)


def _rows(file: IO[bytes]) -> Iterator[Row]:
    reader = ExcelReader(file, read_only=True, data_only=True, keep_links=False)
    reader.read()
    parts = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
    for sheet in reader.wb.worksheets:
        if sheet.sheet_state != "visible":
            continue
        with reader.archive.open(parts[sheet.title]) as part:
            merged = _merged(part)
        sheet.reset_dimensions()  # The size that it claims may be too small, or vast.
        for number, found in enumerate(sheet.iter_rows(), 1):
            if number > EMPTY_ROWS:
                raise ValueError("No spreadsheet has such a row.")
            if found:
                cells = ["" if cell.value is None else _cell(cell) for cell in found]
                yield Row(sheet.title, number, cells, merged.get(number, {}))


def _merged(part: IO[bytes]) -> dict[int, dict[int, int]]:
    """By their first row. They are listed after the rows, too late for a reader that does not keep those."""
    merged: dict[int, dict[int, int]] = {}
    overlap = b""
    while chunk := part.read(2**20):
        for cells in _MERGED.findall(overlap + chunk):
            column, top, _last_column, bottom = range_boundaries(cells.decode())
            merged.setdefault(top, {})[column - 1] = bottom
        overlap = chunk[-64:]
    return merged


def _cell(cell: Any) -> Cell:
    value = unescape(cell.value) if isinstance(cell.value, str) else cell.value
    return formats.error(value) if cell.data_type == "e" else formats.cell(value, cell.number_format or "")
