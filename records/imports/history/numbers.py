"""Numbers as a spreadsheet has them. Whether 1,250 is a decimal is settled for the whole column."""

import re
from collections.abc import Iterable
from decimal import Decimal

from django.utils.translation import gettext as _

from records.sheets import cells
from records.values import quantities

MARKS = (".", ",")
# What binary fractions leave behind: 2.7000000001, 2.6999999999999997.
_TAIL = re.compile(r"[0-9]+[.,][0-9]{3}(?:0{4}[0-9]*[1-9][0-9]*|9{4}[0-9]+)")
_TINY = re.compile(r"-?[0-9]([.,][0-9]+)?[eE]-(09|[1-9][0-9])")
# A workbook's own numbers come with a dot and no zero at the end, whatever mark its writer uses.
_STORED = re.compile(r"[0-9]+\.[0-9]*[1-9]")


class InDoubt(ValueError):
    def __str__(self) -> str:
        text = _(
            "%(text)s reads two ways, and no other row settles it. Give the decimal mark (--decimal-mark)."
        )
        return text % {"text": self.args[0]}


class Column:
    """Its decimal mark is the one that is given, or else the only one that its own rows show."""

    def __init__(self, column: Iterable[tuple[int, str]], mark: str, *, in_workbook: bool) -> None:
        texts = (cells.value(cell) for _number, cell in column)
        typed = (text for text in texts if not (in_workbook and _STORED.fullmatch(text)))
        shown = {quantities.mark_shown(_bare(text)) for text in typed} - {""}
        self.mark = mark or (shown.pop() if len(shown) == 1 else "")
        self.in_workbook = in_workbook

    def read(self, cell: str, decimals: int, unit: str = "") -> str:
        """As text that reads one way, for the field to judge. It may raise InDoubt."""
        text = cells.value(cell)
        if text.isdigit():
            return text
        if unit and not (text[:1].isdigit() and text[-1:].isdigit() and unit not in text):
            around = rf"^{re.escape(unit)}|{re.escape(unit)}$"
            text = re.sub(around, "", text, flags=re.IGNORECASE).strip() or text
        if _TAIL.fullmatch(text):
            return quantities.unambiguous(f"{Decimal(text.replace(',', '.')):.3f}")
        if _TINY.fullmatch(text):
            return "0"
        if not (readings := quantities.two_ways(text)):
            return text
        typed_mark, small, large = readings
        if typed_mark == self.mark or (self.in_workbook and _STORED.fullmatch(text)):
            return quantities.unambiguous(small)
        if self.mark or (not decimals and typed_mark != quantities.decimal_mark()):
            return large
        raise InDoubt(text)


def _bare(text: str) -> str:
    """Without a unit on either side."""
    return text if text[:1].isdigit() and text[-1:].isdigit() else re.sub(r"^[^\d.,]+|[^\d.,]+$", "", text)
