"""From what a cell stores, and its number format, to what it shows."""

import functools
import operator
import re
from datetime import date, datetime, time, timedelta

import ironcalc

from records.sheets.workbooks import Cell

# 1,250.00 and 1.25E+03 are ways of writing 1250, which differ by locale. 01250 and F1250 are something else.
_ONLY_A_NUMBER = re.compile(r"-?(0|[1-9][0-9]*([,.'’\xa0\u202f][0-9]{2,3})*)([.,]0+)?|-?[0-9.,]+E[-+]?[0-9]+")
_LOCALE_TAG = re.compile(r"\[\$([^\]-]*)(-[^\]]*)?\]")  # [$KES-441] shows KES.
_GENERAL = re.compile(r'(General|@)(?=[^"]*("[^"]*"[^"]*)*$)', re.IGNORECASE)  # Outside quotation marks.
_LITERAL = re.compile(r'"[^"]*"|\\.')
_STAND_IN = 987654321
_SECTION = re.compile(rf"(?:^|;)((?:{_LITERAL.pattern}|[^;])*)")
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?[0-9]+(?:\.[0-9]+)?)\]")
_TESTS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "<>": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


def cell(value: object, code: str) -> Cell:
    if value is None or value == "":
        return ""
    if isinstance(value, date | time | timedelta):
        return moment(value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return _text(str(value), code)
    if code.lower() in ("general", "@", ""):
        return _plain(value)
    shown = _shown(value, code)
    return (_plain(value), _plain(value), code) if shown is None else number(value, shown)


def error(shown: str) -> Cell:
    return shown, ""  # It has no value.


def moment(value: date | time | timedelta) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return f"\0{value}"  # See `cells.DATE`.


def number(value: float, shown: str) -> Cell:
    plain, shown = _plain(value), shown.strip()
    whole = float(value).is_integer()
    if shown == plain or abs(value) >= 1e15 or (whole and _ONLY_A_NUMBER.fullmatch(shown)):
        return plain
    return shown, plain


def _plain(value: float) -> str:
    if abs(value) >= 1e15:  # A spreadsheet keeps only fifteen digits.
        return f"{value:E}"
    return str(int(value)) if float(value).is_integer() else repr(value)


def _text(text: str, code: str) -> Cell:
    around = _around_text(code)
    shown = around.replace(str(_STAND_IN), text).strip()
    return text if shown == text.strip() else (shown, text)


@functools.cache
def _around_text(code: str) -> str:
    """A format's last part may add to text, as "F"@ does. The library formats only numbers."""
    last = code.rpartition(";")[2]
    shown = _shown(_STAND_IN, last) if "@" in _LITERAL.sub("", last) else None
    return shown if shown and str(_STAND_IN) in shown else str(_STAND_IN)


def _shown(value: float, code: str) -> str | None:
    if "?/" in code:  # The library gets fractions wrong, and knows General only by itself.
        return None
    if _CONDITION.search(code):  # It also takes the first section, whatever its condition.
        return _shown_by_condition(value, code)
    model = _model(_GENERAL.sub("0" if float(value).is_integer() else "0.##########", code))
    model.update_cell_with_number(0, 1, 1, value)
    shown = model.get_formatted_cell_value(0, 1, 1)
    return None if shown == "#VALUE!" else shown


def _shown_by_condition(value: float, code: str) -> str | None:
    """As in Excel's own format for a phone number: [<=9999999]###-####;(###) ###-####."""
    sections = _SECTION.findall(code)
    if value < 0 or not _CONDITION.search(sections[0]):  # Then signs and sections have rules of their own.
        return None
    # Of three sections, one in the middle that names no condition is for numbers below zero.
    if len(sections) > 2 and not _CONDITION.search(sections[1]):
        del sections[1]
    for section in sections:
        condition = _CONDITION.search(section)
        if not condition or _TESTS[condition[1]](value, float(condition[2])):
            return _shown(value, _CONDITION.sub("", section))
    return None


@functools.lru_cache(maxsize=100)
def _model(code: str) -> ironcalc.Model:
    """A workbook of one cell, in that format."""
    model = ironcalc.create("format", "en", "UTC")
    style = model.get_cell_style(0, 1, 1)
    style["num_fmt"] = _LOCALE_TAG.sub(r'"\1"', code)
    model.set_cell_style(0, 1, 1, style)
    return model
