"""A cell as the person who made the file sees it."""

import re

from django.utils.translation import gettext as _
from ftfy.badness import is_bad

from records.sheets import formulas
from records.values.text import tidy

DATE = "\0"  # Starts a cell that the spreadsheet has turned into a date.

_WRAPPED = re.compile(r'="([^"]*)"')
_DITTO = re.compile(r"""(-? ?(["“”„″〃]|''|’’|,,) ?-?|- ?do ?-|ditto)""", re.IGNORECASE)
_ERRORS = {
    "en": "REF! N/A VALUE! DIV/0! NAME? NUM! NULL! SPILL! CALC! FIELD! BLOCKED! CONNECT! UNKNOWN! ERROR!",
    "fr": "VALEUR! NOM? NOMBRE! NUL! N/D",
    "es": "¡REF! ¡VALOR! ¡DIV/0! ¿NOMBRE? ¡NUM! ¡NULO!",
    "pt": "VALOR! NOME? NÚM! NULO!",
    "de": "BEZUG! WERT! NV ZAHL!",
}
_ERROR_NAMES = "|".join(re.escape(name) for names in _ERRORS.values() for name in names.split())
# Err:502 is LibreOffice's. A number in too narrow a column can be saved as ####.
_ERROR = re.compile(rf"#({_ERROR_NAMES})|Err: ?[57][0-9][0-9]|###+")


class Formatted(str):
    """What a workbook's format makes of `value`, such as F0417 of 417."""

    value: str
    unknown_format: str

    def __new__(cls, shown: str, value: str, unknown_format: str = "") -> "Formatted":
        cell = super().__new__(cls, shown)
        cell.value, cell.unknown_format = value, unknown_format
        return cell

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return str(self), self.value


def value(cell: str) -> str:
    """Without its format, as a quantity is wanted."""
    return cell.value if isinstance(cell, Formatted) else cell


def clean(cell: str) -> str:
    """Without the wrapping that keeps it text in a spreadsheet, as our own exports have it."""
    if isinstance(cell, Formatted):
        return Formatted(tidy(cell), tidy(cell.value), cell.unknown_format)
    text = tidy(cell)
    wrapped = _WRAPPED.fullmatch(text)
    return formulas.restore(wrapped[1] if wrapped else text)


def problem(cell: str) -> str:
    """Why it cannot be what was meant, in any column of any kind of file."""
    if isinstance(cell, Formatted) and cell.unknown_format:
        text = _("What the cell format %(format)s shows cannot be worked out. Save the sheet as CSV.")
        return text % {"format": cell.unknown_format[:60]}
    if _ERROR.fullmatch(cell):
        return _("%(text)s is a spreadsheet's error, not a value.") % {"text": cell[:20]}
    if _DITTO.fullmatch(cell):
        return _("%(text)s is a ditto mark. Write out what it stands for.") % {"text": cell}
    if not cell.isascii() and ("\ufffd" in cell or is_bad(cell)):
        text = _(
            "%(text)s has garbled letters. Retype it, or choose the encoding that the file was saved in."
        )
        return text % {"text": cell[:40]}
    return ""


def too_many() -> str:
    """What is wrong with a row that is wider than its table."""
    return _("It has more cells than the header. Put quotation marks around text that holds a separator.")
