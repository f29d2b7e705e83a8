"""From a file as people save it to a header and rows of text."""

import io
import itertools
import re
import statistics
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import IO

from django.utils.translation import gettext as _

from records.sheets import cells, charsets, delimited, workbook
from records.sheets.limits import LONGEST_GAP, MOST_COLUMNS, Limits, Unreadable
from records.sheets.spool import Spool

USUAL = Limits()
LARGEST_FILE = USUAL.megabytes * 2**20
HEADER_WITHIN = 30

Row = tuple[int, list[str]]  # Its number as a spreadsheet shows it, and its cells.
Watch = Callable[[Iterator[Row]], Iterator[Row]]  # It passes rows on, and may raise to stop the reading.
Line = tuple[str, int, list[str]]  # A row, after the name of its sheet.


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: Spool[Row]
    encoding: str = ""  # A workbook has none.

    @cached_property
    def filled(self) -> set[int]:
        """The columns that hold something, of those that have no heading."""
        unheaded = [index for index, cell in enumerate(self.header) if not cell]
        places = ((row, (*unheaded, *range(len(self.header), len(row)))) for _number, row in self.rows)
        return {index for row, indexes in places for index in indexes if index < len(row) and row[index]}

    @cached_property
    def width(self) -> int:
        """A text file's row that is wider than its header was split wrongly. A workbook's cannot be."""
        if self.encoding:
            return len(self.header)
        return max([len(self.header), *(len(row) for _number, row in self.rows)])

    def accented(self, columns: Collection[int]) -> list[str]:
        """A few cells that would read otherwise in another encoding, for a person to check."""
        if not self.encoding:
            return []
        given = (row[index] for _number, row in self.rows for index in columns if index < len(row))
        return list(itertools.islice((cell[:40] for cell in given if not cell.isascii()), 3))


@dataclass(frozen=True)
class Sheet:
    """A table whose rows are read as they are taken, once, and before the next sheet is."""

    name: str
    header: list[str]
    rows: Iterator[Row]
    encoding: str


def read(
    file: bytes | IO[bytes],
    headings: Collection[str],
    header_row: int = 0,
    encoding: str = "",
    watch: Watch = iter,
    limits: Limits = USUAL,
) -> dict[str, Table]:
    """Each sheet that has anything in it, whole. Its rows are kept on disk."""
    opened = io.BytesIO(file) if isinstance(file, bytes) else file
    with closing(sheets(opened, headings, header_row, encoding, limits)) as found:
        return {sheet.name: Table(sheet.header, Spool(watch(sheet.rows)), sheet.encoding) for sheet in found}


def sheets(
    file: IO[bytes],
    headings: Collection[str],
    header_row: int = 0,
    encoding: str = "",
    limits: Limits = USUAL,
) -> Generator[Sheet, None, None]:
    """A text file is one sheet with no name. The expected `headings` help to find the header.

    `Unreadable` may be raised at any row.
    """

    def named(row: list[str]) -> int:
        return len(set(headings) & set(map(heading, row)))

    if file.seek(0, io.SEEK_END) > limits.megabytes * 2**20:
        raise Unreadable(_("The limit for a file is %(n)s MB.") % {"n": limits.megabytes})
    file.seek(0)
    is_workbook = file.read(4) in workbook.SIGNATURES
    file.seek(0)
    if is_workbook:
        encoding, lines = "", workbook.rows(file, limits)
    else:
        encoding = encoding or charsets.find_encoding(file)
        lines = (("", *row) for row in delimited.rows(file, encoding, named))
    first = []
    with closing(lines):
        for name, its_lines in itertools.groupby(_filled(lines, limits), key=lambda line: line[0]):
            rows = ((number, row) for _name, number, row in its_lines)
            first = list(itertools.islice(rows, 100))
            at = _header_place(first, header_row, named)
            below = _counted(itertools.chain(first[at + 1 :], rows), limits)
            yield Sheet(name, first[at][1], below, encoding)
    if not first:
        raise Unreadable(_("The file is empty."))


def heading(cell: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", cell.lower()))


def column_letter(index: int) -> str:
    """As a spreadsheet names the column: A for 0."""
    before, last = divmod(index, 26)
    return (column_letter(before - 1) if before else "") + chr(ord("A") + last)


def _filled(lines: Iterable[Line], limits: Limits) -> Iterator[Line]:
    above = cell_count = characters = 0
    for sheet, number, raw in lines:
        cell_count += len(raw) - raw.count("")
        characters += len(raw) + sum(map(len, raw))  # As in CSV, so that empty cells count too.
        if cell_count > limits.cells or characters > limits.characters:
            text = _("The limit is %(cells)s cells and %(characters)s characters. Leave out unused columns.")
            raise Unreadable(text % {"cells": f"{limits.cells:,}", "characters": f"{limits.characters:,}"})
        row = [cell and cells.clean(cell) for cell in raw]
        if not any(row):
            continue
        if any(row[MOST_COLUMNS:]) or number - above > LONGEST_GAP:
            last = max(index for index, cell in enumerate(row) if cell)
            place = f"{sheet}!{column_letter(last)}{number}".removeprefix("!")
            raise Unreadable(_("The cell %(place)s is far outside its table. Delete it.") % {"place": place})
        above = number
        yield sheet, number, row[:MOST_COLUMNS]


def _counted(rows: Iterator[Row], limits: Limits) -> Iterator[Row]:
    yield from itertools.islice(rows, limits.rows)
    if next(rows, None):
        raise Unreadable(_("The limit is %(n)s rows.") % {"n": f"{limits.rows:,}"})


def _header_place(rows: list[Row], header_row: int, named: Callable[[list[str]], int]) -> int:
    """Below any title: the row asked for, the first that names our columns, or the first as full as most."""

    def likeness(index: int) -> tuple[bool, ...]:
        number, row = rows[index]
        known = named(row)
        return number == header_row, known >= 2, sum(map(bool, row)) >= usual_width, known == 1

    usual_width = statistics.median_high(sum(map(bool, row)) for _number, row in rows)
    return max(range(min(len(rows), HEADER_WITHIN)), key=likeness)
