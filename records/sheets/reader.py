"""From a file as people save it to a header and rows of text."""

import csv
import io
import json
import re
import statistics
import subprocess
import sys
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import charset_normalizer
import clevercsv
from django.utils.translation import gettext as _

from records.values.text import tidy

LARGEST_FILE = 20 * 2**20
LARGEST_UNPACKED = 200 * 2**20
MOST_ROWS = 100_000
HEADER_WITHIN = 30
DATE = "\0"  # Starts a cell that the spreadsheet has turned into a date.

Row = tuple[int, list[str]]  # Its number as a spreadsheet shows it, and its cells.


class Unreadable(Exception):
    """Its text names the cause."""


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[Row]


def read(data: bytes, header_row: int = 0) -> dict[str, Table]:
    """Each sheet that has anything in it. A text file is one sheet with no name."""
    if len(data) > LARGEST_FILE:
        raise Unreadable(_("The limit for a file is 20 MB."))
    is_workbook = data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0"))
    sheets: Mapping[str, Iterable[list[str]]] = _workbook(data) if is_workbook else {"": _delimited(data)}
    tables = {name: _table(rows, header_row) for name, lines in sheets.items() if (rows := _filled(lines))}
    if not tables:
        raise Unreadable(_("The file is empty."))
    return tables


def heading(cell: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", cell.lower()))


def _workbook(data: bytes) -> dict[str, list[list[str]]]:
    try:
        if data.startswith(b"PK"):
            parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
            if sum(part.file_size for part in parts) > LARGEST_UNPACKED:
                raise Unreadable(_("The workbook unpacks to more than 200 MB."))
        reader = [sys.executable, "-P", "-m", "records.sheets.workbook"]
        return dict(
            json.loads(subprocess.run(reader, input=data, capture_output=True, check=True, timeout=60).stdout)
        )
    except (zipfile.BadZipFile, NotImplementedError, ValueError, subprocess.SubprocessError):
        text = _(
            "The workbook is damaged, has a password, or has cells far outside its table. "
            "Save the table as CSV."
        )
        raise Unreadable(text) from None


def _delimited(data: bytes) -> Iterator[list[str]]:
    decoded = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1
    ).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise Unreadable(
            _("This is not CSV in UTF-8, UTF-16 or Windows-1252, nor an xlsx, xls or ods workbook.")
        )
    dialect = clevercsv.Sniffer().sniff(text[:16384], delimiters=[",", ";", "\t", "|"])
    delimiter = (dialect and dialect.delimiter) or ","
    lines, done = (
        csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True),
        0,
    )
    try:
        for cells in lines:
            done += 1
            yield cells
    except csv.Error:
        raise Unreadable(
            _("Row %(row)s has a quotation mark that is not closed properly.") % {"row": done + 1}
        ) from None


def _filled(lines: Iterable[list[str]]) -> list[Row]:
    rows: list[Row] = []
    for number, cells in enumerate(lines, 1):
        if any(tidied := [_cell(cell) for cell in cells] if any(cells) else []):
            rows.append((number, tidied))
        if len(rows) > MOST_ROWS + HEADER_WITHIN:
            break
    return rows


def _cell(text: str) -> str:
    """Without the wrapping that keeps it text in a spreadsheet, as our own exports have it."""
    wrapped = re.fullmatch(r"""="([^"]*)"|'([-=+@].*)""", text := tidy(text), re.DOTALL)
    return (wrapped[1] or wrapped[2] or "") if wrapped else text


def _table(rows: list[Row], header_row: int) -> Table:
    def likeness(index: int) -> tuple[bool, ...]:
        number, cells = rows[index]
        known = len({"code", "name"} & set(map(heading, cells)))
        return number == header_row, known == 2, sum(map(bool, cells)) >= usual_width, known == 1

    # Below any title: the row asked for, the first that names our columns, or the first as full as most.
    usual_width = statistics.median_high(sum(map(bool, cells)) for _number, cells in rows[:100])
    at = max(range(min(len(rows), HEADER_WITHIN)), key=likeness)
    if len(rows) - at - 1 > MOST_ROWS:
        raise Unreadable(_("The limit is 100,000 rows."))
    return Table(rows[at][1], rows[at + 1 :])
