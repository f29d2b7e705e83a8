"""Amounts are whole numbers of a currency's smallest unit, and rates are millionths of its whole one."""

import re
from dataclasses import dataclass
from decimal import Decimal

import babel.numbers
from django.utils.translation import gettext as _

from records.values import locales, quantities

RATE_DECIMALS = 6
LIMIT = 10**17  # Any amount is below it, so that the database can add a few.
_RATE = re.compile(r"([0-9]{1,12})(?:\.([0-9]{1,6}))?")


@dataclass(frozen=True)
class Currency:
    """With no code, the site pays nothing."""

    code: str = ""
    decimals: int = 0

    @classmethod
    def named(cls, code: str) -> "Currency":
        return cls(code, babel.numbers.get_currency_precision(code)) if code else cls()

    def worth(self, quantity: int, rate: int) -> int:
        """Rounded half away from zero."""
        divisor: int = 10 ** (3 + RATE_DECIMALS - self.decimals)
        size = (2 * abs(quantity * rate) + divisor) // (2 * divisor)
        return size if quantity * rate >= 0 else -size

    def exact(self, amount: int) -> Decimal:
        return Decimal(amount).scaleb(-self.decimals)

    def number(self, amount: int) -> str:
        """For people, in a column whose heading names the currency."""
        return self._formatted(self.exact(amount))

    def shown(self, amount: int) -> str:
        return f"{self.number(amount)}\N{NO-BREAK SPACE}{self.code}"

    def rate(self, rate: int) -> str:
        """For people, with more decimals than the currency if it has them."""
        return self._formatted(exact_rate(rate))

    def _formatted(self, number: Decimal) -> str:
        pattern = "#,##0." + ("0" * self.decimals).ljust(RATE_DECIMALS, "#")
        return babel.numbers.format_decimal(number, pattern, locale=locales.current())


def exact_rate(rate: int) -> Decimal:
    return Decimal(rate) / int(10**RATE_DECIMALS)


def read_rate(typed: str) -> int:
    """As a quantity is typed, but a deduction has a minus sign. Raises ValueError, with what to say."""
    sign, text = quantities.split_sign(typed)
    if readings := quantities.two_ways(text):
        mark, small, large = readings
        if mark != quantities.decimal_mark():
            choices = {"typed": text, "large": large, "small": small.replace(".", quantities.decimal_mark())}
            raise ValueError(_("%(typed)s reads two ways. Type %(large)s or %(small)s.") % choices)
    if not (found := _RATE.fullmatch(readings[1] if readings else quantities.normal_form(text))):
        raise ValueError(_("Type a number with up to six decimals, and a minus sign for a deduction."))
    return sign * int(found[1] + (found[2] or "").ljust(RATE_DECIMALS, "0"))
