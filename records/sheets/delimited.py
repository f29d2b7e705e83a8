"""The rows of a text file: CSV, with any of the usual separators."""

import codecs
import csv
import io
import itertools
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO

import chardet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from records.sheets.limits import EMPTY_ROWS, LONGEST_ROW, Unreadable

SEPARATORS = "\t;,|"  # In a tie, the one that ordinary text is least likely to hold.
SAMPLE = 20 * 2**20
TELLING_CELLS = 300
NEARLY = 0.6  # Of the best guess's confidence. Any higher, and plain Spanish lists become questions.
FOR_A_COMMAND = " Give it as --encoding"  # A page leaves out the end of the question, from here.
_CELL = re.compile(rb"[^,;\t\r\n]+")
# What many programs give as an "Excel" download, under the name .xls.
_MARKUP = re.compile(r"\s*<(\?xml|!doctype|html|head|meta|style|body|div|table)\b", re.IGNORECASE)
# Those that are offered, by Python's names for them.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": gettext_lazy("Windows-1252 (Western)"),
    "cp1250": gettext_lazy("Windows-1250 (Central European)"),
    "cp1251": gettext_lazy("Windows-1251 (Cyrillic)"),
    "cp1253": gettext_lazy("Windows-1253 (Greek)"),
    "cp1254": gettext_lazy("Windows-1254 (Turkish)"),
    "cp1255": gettext_lazy("Windows-1255 (Hebrew)"),
    "cp1256": gettext_lazy("Windows-1256 (Arabic)"),
    "cp1257": gettext_lazy("Windows-1257 (Baltic)"),
    "cp1258": gettext_lazy("Windows-1258 (Vietnamese)"),
    "cp874": gettext_lazy("Windows-874 (Thai)"),
    "gb18030": gettext_lazy("GB 18030 (Chinese)"),
    "mac-roman": gettext_lazy("Mac (Western)"),
    "cp850": gettext_lazy("MS-DOS (Western)"),
}


class WrongEncoding(Unreadable):
    """The file may be readable once its encoding is chosen."""


def encoding_name(encoding: str) -> str:
    return str(ENCODINGS.get(encoding, encoding))


def find_encoding(file: IO[bytes]) -> str:
    """Unicode or Windows-1252, if that is how the file most plainly reads. Anything else is a question."""
    cells = _telling_cells(file)
    sample = b"".join(cell + b"\n" for cell in dict.fromkeys(cells))
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        compat_names=False,
        include_encodings=[*ENCODINGS, "utf-8-sig"],
        # It knows no Swahili, and would take the curly apostrophe of Ng'ombe for a letter of theirs.
        exclude_encodings=["mac-roman", "cp850"] if b"ng\x92" in sample.lower() else None,
        no_match_encoding=None,
    )
    likely = [
        guess["encoding"].removesuffix("-sig")
        for guess in guesses
        if guess["encoding"] and guess["confidence"] >= NEARLY * guesses[0]["confidence"]
    ]
    if likely and likely[0].startswith("utf"):
        return likely[0]
    # Several encodings write José alike, so it is the readings that are compared.
    if any(sample.decode(each, "replace") == sample.decode("cp1252", "replace") for each in likely):
        return "cp1252"
    raise WrongEncoding(_question(cells, likely))


def _telling_cells(file: IO[bytes]) -> list[bytes]:
    """Those that are not plain ASCII. Among the rest, a few accents would count for nothing."""
    start = file.read(SAMPLE) + file.readline(LONGEST_ROW)  # So as not to end in the middle of a letter.
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return [start[:2]]  # The mark says it all, and its letters would not survive being cut into cells.
    cells = (match[0] for match in _CELL.finditer(start))
    return list(itertools.islice((cell for cell in cells if not cell.isascii()), TELLING_CELLS))


def _question(cells: list[bytes], likely: list[str]) -> str:
    if not likely:
        return _(
            "This is not CSV in UTF-8, UTF-16 or Windows-1252, nor an xlsx, xls or ods workbook. "
            "If it is CSV, choose its encoding, or save all of it as UTF-8."
        )
    differing = (
        each for each in cells if each.decode(likely[0], "replace") != each.decode("cp1252", "replace")
    )
    cell = next(differing, cells[0])
    readings: dict[str, str] = {}
    for encoding in [*likely[:3], "cp1252"]:
        readings.setdefault(cell.decode(encoding, "replace").strip(' "')[:40], encoding)
    one = _("“%(text)s” in %(encoding)s")
    listed = (one % {"text": text, "encoding": encoding_name(each)} for text, each in readings.items())
    question = _(
        "This file can be read in more than one way, so choose its encoding: %(readings)s. "
        "If none is right, the file may mix encodings: mend those letters, and save it as UTF-8."
    )
    return question % {"readings": "; ".join(listed)} + f"{FOR_A_COMMAND} ({', '.join(readings.values())})."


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
