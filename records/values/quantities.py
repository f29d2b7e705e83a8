"""Read a typed number exactly, or say why not. A quantity is an integer count of thousandths."""

import functools
import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

import babel.numbers
from django.conf import settings

from records.values import locales
from records.values.memo import remembered
from records.values.problems import Unreadable

LIMIT = 10**15  # A million million units.

# Marks that can only group become ', and the Arabic decimal mark, which can only divide, stays.
_MARKS = str.maketrans(dict.fromkeys(" \u00a0\u202f\u2009’٬", "'") | {"．": ".", "，": ",", "،": ","})
_TWO_WAYS = re.compile(r"([1-9][0-9]{0,2})([.,])([0-9]{3})")
_ONE_WAY = re.compile(
    r"""
    (?P<whole> [0-9]*
      | [1-9][0-9]{0,2} (?P<group>['.,]) (?: [0-9]{3} (?P=group) )* [0-9]{3}
      | [1-9][0-9]? , (?: [0-9]{2} , )+ [0-9]{3}  # Lakhs and crores.
    )
    (?: (?P<mark>[.,٫]) (?P<fraction>[0-9]*) )?
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class _Number:
    whole: str
    fraction: str

    @classmethod
    def of(cls, whole: str, fraction: str = "") -> "_Number":
        return cls(re.sub("[^0-9]", "", whole).lstrip("0") or "0", fraction.rstrip("0"))

    def text(self, mark: str = ".") -> str:
        return f"{self.whole}{mark}{self.fraction}" if self.fraction else self.whole


def _ascii(typed: str) -> str:
    digits = typed if typed.isascii() else "".join(str(unicodedata.decimal(char, char)) for char in typed)
    return digits.strip().translate(_MARKS)


@remembered
def _one_way(text: str) -> _Number | None:
    match = _ONE_WAY.fullmatch(text)
    if not match or not (match["whole"] or match["fraction"]):
        return None
    if match["mark"] and match["mark"] in match["whole"]:
        return None
    return _Number.of(match["whole"], match["fraction"] or "")


@remembered
def normal_form(typed: str) -> str:
    """The same text for the same number, whatever the type or the site's locale."""
    text = _ascii(typed)
    if _TWO_WAYS.fullmatch(text):
        return text
    number = _one_way(text)
    return number.text() if number else typed


@remembered
def two_ways(typed: str) -> tuple[str, str, str] | None:
    """If it reads two ways: its mark, and its value with that as a decimal mark and as a thousands mark."""
    if not (found := _TWO_WAYS.fullmatch(_ascii(typed))):
        return None
    head, mark, tail = found.groups()
    return mark, _Number.of(head, tail).text(), head + tail


@remembered
def mark_shown(typed: str) -> str:
    """The decimal mark that its writer uses, if this number proves it."""
    text = _ascii(typed)
    if text.isdigit() or _TWO_WAYS.fullmatch(text) or not _one_way(text):
        return ""
    found = _ONE_WAY.fullmatch(text)
    assert found
    if found["mark"]:
        return "," if found["mark"] == "," else "."
    return {".": ",", ",": "."}.get(found["group"], "")


def canonical(typed: str) -> str:
    """Its normal form, written so that `read` still makes the same of it."""
    text = _ascii(typed)
    return text if _TWO_WAYS.fullmatch(text) else unambiguous(normal_form(typed))


def split_sign(typed: str) -> tuple[int, str]:
    """1 or -1, and the rest. For the few numbers that may be below zero."""
    return (-1, typed[1:].strip()) if typed.startswith(("-", "\N{MINUS SIGN}")) else (1, typed.strip())


def read(typed: str, decimals: int) -> int:
    text, mark = _ascii(typed), decimal_mark()
    number: _Number | None
    if two_ways := _TWO_WAYS.fullmatch(text):
        head, typed_mark, tail = two_ways.groups()
        small, large = _Number.of(head, tail), _Number.of(head + tail)
        if typed_mark == mark and decimals == 3:
            number = small
        elif typed_mark != mark and decimals == 0:
            number = large
        else:
            error = Unreadable("two-ways", typed=typed, large=large.text(), small=small.text(mark))
            error.problem.choices = [(large.text(), large.text())]
            if len(small.fraction) <= decimals:
                error.problem.choices.append((small.text(mark), shown(from_plain(small.text()))))
            else:
                error.problem.why_not = _too_fine(decimals).problem
            raise error
    elif not (number := _one_way(text)):
        raise Unreadable("digits")
    if len(number.whole) > 12:
        raise Unreadable("large")
    if len(number.fraction) > decimals:
        raise _too_fine(decimals)
    return int(number.whole + number.fraction.ljust(3, "0"))


def _too_fine(decimals: int) -> Unreadable:
    return Unreadable("decimals", decimals=decimals) if decimals else Unreadable("whole")


def plain(quantity: int) -> str:
    """For programs: a dot, no grouping, no trailing zeros."""
    whole, thousandths = divmod(abs(quantity), 1000)
    sign = "-" if quantity < 0 else ""
    return f"{sign}{whole}.{thousandths:03}".rstrip("0").removesuffix(".")


def from_plain(text: str) -> int:
    return int(Decimal(text) * 1000)


def exact(quantity: int) -> Decimal:
    return Decimal(quantity) / 1000


def unambiguous(plain_number: str) -> str:
    """A dot-only number, written so that `read` takes it one way on any site."""
    return plain_number + "0" if _TWO_WAYS.fullmatch(plain_number) else plain_number


def editable(quantity: int) -> str:
    """For a form field: what `read` turns back into this quantity."""
    return plain(quantity).replace(".", decimal_mark())


def shown(quantity: int) -> str:
    """For people, in the reader's locale."""
    return babel.numbers.format_decimal(Decimal(plain(quantity)), locale=locales.current())


def with_unit(quantity: int, unit: str) -> str:
    return f"{shown(quantity)}\u00a0{unit}"


def decimal_mark() -> str:
    """The site's, by which a typed number is read whoever types it."""
    return _mark(settings.SITE_LOCALE)


_mark = functools.cache(babel.numbers.get_decimal_symbol)
