"""Dates and times as a spreadsheet has them. What reads two ways is settled for the whole column."""

import functools
import itertools
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, time, timedelta

import babel.dates
from django.conf import settings
from django.utils.translation import gettext as _

from accounts.folding import fold
from records.imports.files import refusal
from records.sheets.cells import DATE

ORDERS = ("dmy", "mdy")
EXCEL_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001 (a spreadsheet's times have no zone)
DAY, MINUTE, SECOND = 86_400, 60, 1

_TIME = re.compile(
    r"""(?P<hour>[0-9]{1,2})
    (?: (?:[:.]|\ ?h\ ?) (?P<minute>[0-9]{2}) (?: [:.](?P<second>[0-9]{2}) (?P<part>[.,][0-9]+)? )? | \ ?h )?
    \ ?(?: (?P<half>[ap])\.?\ ?m\.? )?
    \ ?(?P<zone> z | utc | gmt | [+-][0-9]{2}(?::?[0-9]{2})? )?""",
    re.VERBOSE,
)
_FIGURES = re.compile(
    r"(?:[^\W\d]+\.?,? )?([0-9]{1,4})([./-]) ?([0-9]{1,2})\2 ?([0-9]{4}|[0-9]{1,2})\.?(?:(?:,? |t)(.+))?"
)
_NAMED = re.compile(
    r"""(?:[^\W\d]+\.?,?\ )??
    (?: (?P<day>[0-9]{1,2})(?:st|nd|rd|th|er|\.)?[ /-]?(?:de\ )?(?P<month>[^\W\d]{3,})\.?,?[ /-]?(?:de\ )?
      | (?P<month_first>[^\W\d]{3,})\.?\ (?P<day_second>[0-9]{1,2})(?:st|nd|rd|th)?,?\ )
    (?P<year>[0-9]{4}|[0-9]{2}) (?:,?\ (?P<rest>.+))?""",
    re.VERBOSE,
)
_SERIAL = re.compile(r"[2-7][0-9]{4}([.,][0-9]+)?")  # A date that lost its format: 1954 to 2119.
_DAY_PART = re.compile(r"0[.,][0-9]{3,}")
_TWO_TIMES = re.compile(  # 0.25 is 00:25 or 06:00. 07:00-09:00 is a span, or has an offset.
    r"0\.[0-9]{2}|[0-9]{1,2}(?:[:.h][0-9]{2}|h) ?-[0-9]{2}(?::?[0-9]{2})?"
)
_ISO_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


def settle(column: Iterable[tuple[int, str]], order: str) -> str:
    """Whether the day or the month comes first, as the column's own rows show unless it is given."""
    proofs, doubtful = dict[str, tuple[int, str]](), None
    real = real_past_12 = False
    for cell, same in itertools.groupby(column, key=lambda numbered: numbered[1]):
        number = next(same)[0]
        if cell.startswith(DATE):
            real, real_past_12 = True, real_past_12 or cell[9:11] > "12"
        elif not _ISO_DAY.match(cell) and (found := _FIGURES.fullmatch(fold(cell))) and len(found[1]) <= 2:
            first, second = int(found[1]), int(found[3])
            if min(first, second) <= 12 < max(first, second):
                proofs.setdefault("dmy" if first > 12 else "mdy", (number, cell))
            elif first != second:
                doubtful = doubtful or (number, cell)
    if proofs and real and not (real_past_12 or doubtful):
        text = _(
            "Row %(row)s has %(text)s as text, and every day up to the 12th is a real date. The spreadsheet "
            "may have swapped their days and months. Check them, and make all of the column dates."
        )
        number, cell = next(iter(proofs.values()))
        raise refusal(text % {"row": number, "text": cell[:40]})
    if order or len(proofs) == 1 or not (proofs or doubtful):
        return order or next(iter(proofs), "dmy")
    if proofs:
        text = _("Row %(dmy)s has the day first, and row %(mdy)s the month. Write the dates one way.")
        raise refusal(text % {name: f"{number} ({cell[:40]})" for name, (number, cell) in proofs.items()})
    assert doubtful
    text = _("Row %(row)s: %(text)s reads two ways. Say which comes first, the day or the month (--dates).")
    raise refusal(text % {"row": doubtful[0], "text": doubtful[1][:40]})


def read(day_cell: str, time_cell: str, order: str) -> datetime:
    """ValueError if it is no date. The time may be in either cell or in neither, and may have no zone."""
    day, clock = _day(day_cell, order, settings.SITE_LOCALE)
    if time_cell:
        own = _time_alone(time_cell, order)
        if clock and _clock(clock) not in (time.min, _clock(own)):
            raise ValueError("two times")
        clock = own
    if not clock:
        return datetime.combine(day, time.min)
    if _TWO_TIMES.fullmatch(clock) and day_cell[10:11] != "T":
        raise ValueError("two times")
    when = datetime.combine(day, _clock(clock))
    if day_cell.startswith(DATE) or time_cell.startswith(DATE):  # A workbook's time is a fraction of a day.
        when = (when + timedelta(milliseconds=500)).replace(microsecond=0)
    return when


@functools.lru_cache(64)  # Sheets are mostly kept day by day.
def _day(cell: str, order: str, site_locale: str) -> tuple[date, str]:
    """The day, and the text of any time after it."""
    text = cell.removeprefix(DATE)
    if _ISO_DAY.match(text) and text[10:11] in ("", "T", " "):
        return date.fromisoformat(text[:10]), text[11:].lower()
    text = fold(text)
    if figures := _FIGURES.fullmatch(text):
        first, second, last = figures[1], figures[3], figures[4]
        if len(first) == 4:
            return date(int(first), int(second), int(last)), figures[5] or ""
        day, month = (first, second) if order == "dmy" else (second, first)
        return date(_year(last), int(month), int(day)), figures[5] or ""
    if named := _NAMED.fullmatch(text):
        number = _months(site_locale).get(named["month"] or named["month_first"], 0)
        day = named["day"] or named["day_second"]
        return date(_year(named["year"]), number, int(day)), named["rest"] or ""
    if _SERIAL.fullmatch(text):
        when = _from_serial(text)
        return when.date(), when.time().isoformat()
    if re.fullmatch("(19|20)[0-9]{6}", text):
        return date.fromisoformat(text), ""
    raise ValueError("no date")


def _from_serial(days: str) -> datetime:
    return EXCEL_EPOCH + timedelta(seconds=round(float(days.replace(",", ".")) * DAY))


def _year(text: str) -> int:
    if len(text) not in (2, 4):
        raise ValueError("no year")
    return int(text) if len(text) == 4 else 2000 + int(text)


def _time_alone(cell: str, order: str) -> str:
    text = fold(cell.removeprefix(DATE))
    if _DAY_PART.fullmatch(text):  # A time that lost its format.
        return _from_serial(text).time().isoformat()
    if cell.startswith(DATE) and _ISO_DAY.match(text):  # A workbook may give a time some day of its own.
        return _day(cell, order, settings.SITE_LOCALE)[1] or "0:00"
    return text


@functools.lru_cache(4096)
def _clock(text: str) -> time:
    found = _TIME.fullmatch(text)
    if not found or not (found["minute"] or found["half"] or "h" in text):
        raise ValueError("no time")
    hour = int(found["hour"])
    if found["half"]:
        if not 1 <= hour <= 12:
            raise ValueError("no hour")
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
    zone = "+00:00" if found["zone"] in ("z", "utc", "gmt") else found["zone"] or ""
    seconds = f"{found['second'] or '00'}{found['part'] or ''}"
    return time.fromisoformat(f"{hour:02}:{found['minute'] or '00'}:{seconds}{zone}")


@functools.cache
def _months(site_locale: str) -> dict[str, int]:
    return {"sept": 9} | numbers_by_name(babel.dates.get_month_names, site_locale)


def numbers_by_name(names_in: Callable[..., Mapping[int, str]], site_locale: str) -> dict[str, int]:
    """Babel's months or weekdays in the site's languages. A name that means two among them is left out."""
    found: dict[str, set[int]] = {}
    for locale in {site_locale, *dict(settings.LANGUAGES)}:
        for width in ("wide", "abbreviated"):
            for number, name in names_in(width, locale=locale).items():
                found.setdefault(fold(name).rstrip(".").removesuffix("-feira"), set()).add(number)
    return {name: numbers.pop() for name, numbers in found.items() if len(numbers) == 1}


def grain_of(local: datetime) -> int:
    """To how many seconds a time was given, as far as it shows."""
    if local.second or local.microsecond:
        return SECOND
    return MINUTE if local.hour or local.minute else DAY
