"""Weekdays and times of day, as people write them in a spreadsheet."""

import functools
import re

import babel.dates
from django.conf import settings
from django.utils.translation import gettext as _

from accounts.folding import fold
from records.imports.history import dates
from records.sheets.cells import DATE
from records.values import hours

_SEVERAL = {
    **dict.fromkeys(["daily", "everyday", "all"], hours.DAILY),
    **dict.fromkeys(["weekday", "weekdays"], "01234"),
    **dict.fromkeys(["weekend", "weekends"], "56"),
}
_EVERY_DAY = re.compile(r"\b(every|each|all) days?\b")
_THROUGH = re.compile(r"\.? ?[-‐-―−] ?| (?:to|through|thru) ")
_BETWEEN = re.compile(r"\band\b|[\s,;/&+.|]+")
_NAMED_TIMES = {"noon": "12:00", "midnight": "0:00", "24:00": "0:00", "24:00:00": "0:00", "24.00": "0:00"}
# A workbook's time of day may come with the first day of its calendar, or as a length of time.
_NO_REAL_DAY = re.compile(r"(1899|1900|1904)-[0-9-]{5} ?|1 day, ")


def weekdays(cell: str) -> str:
    """Their digits in order, or ValueError with the reason."""
    text = _EVERY_DAY.sub("daily", fold(cell)).replace("-feira", "")
    names, found = _day_names(settings.SITE_LOCALE), set[str]()
    for word in filter(None, _BETWEEN.split(_THROUGH.sub("-", text))):
        days = [names.get(name, -1) for name in word.split("-")]
        if word in _SEVERAL:
            found.update(_SEVERAL[word])
        elif -1 in days:
            found.clear()
            break
        elif len(days) == 2:  # From one to the other, over the week's end if need be.
            found.update(str((days[0] + n) % 7) for n in range((days[1] - days[0]) % 7 + 1))
        else:  # One day, or a list such as mon-wed-fri.
            found.update(map(str, days))
    if not found:
        problem = _("%(text)s cannot be read as days. Write them like mon tue, mon-fri or daily.")
        raise ValueError(problem % {"text": cell.removeprefix(DATE)[:60]})
    return "".join(sorted(found))


@functools.cache
def _day_names(site_locale: str) -> dict[str, int]:
    """In the site's languages, and in English cut short anywhere."""
    found = {"weds": 2} | dates.numbers_by_name(babel.dates.get_day_names, site_locale)
    for number, name in babel.dates.get_day_names("wide", locale="en").items():
        for length in range(2, len(name) + 2):
            found[f"{name.lower()}s"[:length]] = number
    return found


def minutes(cell: str) -> int:
    """After midnight, or ValueError with the reason."""
    text = fold(cell.removeprefix(DATE))
    if cell.startswith(DATE):
        text = _NO_REAL_DAY.sub("", text) or "0:00"
    if re.fullmatch("[0-9]{1,4}", text):  # 5, or 0530.
        text = f"{text}:00" if len(text) <= 2 else f"{text[:-2]}:{text[-2:]}"
    try:
        # The mark keeps a workbook's 05:29:59.9999 from being read as 05:29.
        when = dates.read(f"{DATE}2000-01-01", _NAMED_TIMES.get(text, text), "dmy")
    except ValueError:
        when = None
    if not when or when.tzinfo:
        problem = _("%(text)s cannot be read as a time of day. Write it like 05:30.")
        raise ValueError(problem % {"text": cell.removeprefix(DATE)[:60]})
    return when.hour * 60 + when.minute
