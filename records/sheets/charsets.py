"""Which encoding a text file is in. chardet ranks them, and what is in doubt is put to the person."""

import codecs
import itertools
import re
from typing import IO

import chardet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from records.sheets.limits import LONGEST_ROW, Unreadable

SAMPLE = 20 * 2**20
TELLING_CELLS = 300
NEARLY = 0.6  # Of the best guess's confidence. Any higher, and plain Spanish lists become questions.
SELDOM_WRONG = ("mac-roman", "cp850", "cp1254", "cp1257")  # As the best guess, however narrowly.
FOR_A_COMMAND = " Give it as --encoding"  # A page leaves out the end of the question, from here.
_CELL = re.compile(rb"[^,;\t\r\n]+")
_MAC_APOSTROPHE = re.compile(rb"[a-z][\xd4\xd5]|NG\xd5|\xd5[A-DF-Z]")  # Or else NgÕombe. SIMÕES is a name.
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
        exclude_encodings=["mac-roman", "cp850"] if re.search(rb"(?i)ng[\x91\x92]", sample) else None,
        no_match_encoding=None,
    )
    enough = guesses[0]["confidence"] * (1 if guesses[0]["encoding"] in SELDOM_WRONG else NEARLY)
    likely = [
        guess["encoding"].removesuffix("-sig")
        for guess in guesses
        if guess["encoding"] and guess["confidence"] >= enough
    ]
    if likely and likely[0].startswith("utf"):
        return likely[0]
    if _MAC_APOSTROPHE.search(sample):
        raise WrongEncoding(_question(cells, ["mac-roman", *likely]))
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
