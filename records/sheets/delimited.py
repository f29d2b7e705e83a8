"""The rows of a text file: CSV, with any of the usual separators."""

import csv
import io
import itertools
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO

from django.utils.translation import gettext as _

from records.sheets.charsets import WrongEncoding, encoding_name
from records.sheets.limits import EMPTY_ROWS, LONGEST_ROW, Unreadable

SEPARATORS = "\t;,|"  # In a tie, the one that ordinary text is least likely to hold.
# What many programs give as an "Excel" download, under the name .xls.
_MARKUP = re.compile(r"\s*<(\?xml|!doctype|html|head|meta|style|body|div|table)\b", re.IGNORECASE)


def rows(
    file: IO[bytes], encoding: str, named: Callable[[list[str]], int]
) -> Iterator[tuple[int, list[str]]]:
    """Those that hold something, by number. `named` counts the expected headings in a row."""
    file.seek(0)
    text = io.TextIOWrapper(file, encoding, newline="")
    try:
        lines = iter(lambda: text.readline(LONGEST_ROW + 1).removeprefix("\ufeff"), "")
        first = list(itertools.islice(lines, 100))
        if _MARKUP.match("".join(first)):
            raise Unreadable(_("This is a web page or XML. Open it in a spreadsheet, and save it as xlsx."))
        separator = max(SEPARATORS, key=lambda each: _fit(first, each, named))
        yield from _split(itertools.chain(first, lines), separator)
    except UnicodeError:
        refusal = _("The file is not all in %(encoding)s. Choose another encoding, or save it as UTF-8.")
        raise WrongEncoding(refusal % {"encoding": encoding_name(encoding)}) from None
    finally:
        if not file.closed:
            text.detach()  # Or it would close the caller's file.


def _fit(lines: list[str], separator: str, named: Callable[[list[str]], int]) -> tuple[int, ...]:
    """The right separator uncovers the headings, and gives each row the width of the one above."""
    sample: list[list[str]] = []
    with suppress(csv.Error):  # It is reported when its row is read.
        short = (line[:4000] for line in lines)
        sample.extend(filter(any, csv.reader(short, delimiter=separator, skipinitialspace=True)))
    widths = [len(cells) for cells in sample]
    even = sum(above == width > 1 for above, width in itertools.pairwise(widths))
    return max(map(named, sample), default=0), even, sum(width > 1 for width in widths)


def _split(lines: Iterator[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    number, length, width, filled = 1, 0, 0, 0

    def measured() -> Iterator[str]:
        nonlocal length
        for line in lines:
            length += len(line)
            if length > LONGEST_ROW:
                text = _("Row %(row)s is longer than 200,000 characters, or has a quotation mark left open.")
                raise Unreadable(text % {"row": number})
            if "\0" in line:
                text = _("This is not CSV, or is in another encoding: row %(row)s has a NUL character.")
                raise WrongEncoding(text % {"row": number})
            yield line

    try:
        for cells in csv.reader(measured(), delimiter=separator, skipinitialspace=True, strict=True):
            if any(cells):
                _check_for_ditto_marks(number, cells, separator, width)
                width, filled = len(cells), filled + 1
                yield number, cells
            elif number > EMPTY_ROWS + 2 * filled:
                raise Unreadable(_("The file has more than a million empty rows."))
            number, length = number + 1, 0
    except csv.Error:
        text = _(
            "Row %(row)s has a quotation mark that is not closed properly, or a cell that is too long. "
            "If it is a ditto mark, write out what it stands for."
        )
        raise Unreadable(text % {"row": number}) from None


def _check_for_ditto_marks(number: int, cells: list[str], separator: str, width_above: int) -> None:
    """Two quotation marks, each alone in its cell, make one cell of all that lies between them."""
    edges = (separator, "\r", "\n")
    for cell in cells:
        if separator not in cell and len(cells) > 1:  # A list of one column has no separator to swallow.
            continue
        alone = cell.lstrip(" ").startswith(edges) and cell.rstrip(" ").endswith(edges)
        if alone and ("\n" in cell or "\r" in cell or len(cells) < width_above):
            text = _('Row %(row)s has a ditto mark ("). Write out what it stands for.')
            raise Unreadable(text % {"row": number})
