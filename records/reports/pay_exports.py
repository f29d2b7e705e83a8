"""A period's payment list. It is made only of what the closing stored, so it is the same every time."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from accounts.folding import fold
from records.models import Payment, Period
from records.sheets.writer import Export
from records.values.batches import batched

AMOUNTS = ("earned", "adjustments", "brought_forward", "to_pay")
COLUMNS = ["source", "name", "account", *AMOUNTS, "payment", "currency"]
AT_A_TIME = 500


class Listed(NamedTuple):
    """A place on the list. There may be 20,000, so payments are loaded only as they are needed."""

    code: str
    source_id: int


def row(payment: Payment, period: Period) -> list[str | Decimal]:
    amounts = (period.currency.exact(getattr(payment, name)) for name in AMOUNTS)
    return [
        payment.source.code,
        payment.name,
        payment.account,
        *amounts,
        str(payment.id),
        period.currency_code,
    ]


def in_order(period: Period, search: str = "") -> list[Listed]:
    """Searched and sorted here, since the databases compare text differently."""
    words = fold(search).split()

    def fits(*texts: str) -> bool:
        text = fold(" ".join(texts))
        return all(word in text for word in words)

    named = period.payments.values_list("source__code", "source", "name", "source__area").iterator()
    return sorted(Listed(code, id) for code, id, name, area in named if not words or fits(code, name, area))


def in_full(period: Period, listed: Iterable[Listed]) -> Iterator[Payment]:
    for some in batched(listed, AT_A_TIME):
        payments = period.payments.filter(source__in=[each.source_id for each in some])
        yield from sorted(payments.select_related("source"), key=lambda payment: payment.source.code)


def payments(period: Period) -> Export:
    def rows() -> Iterator[list[str | Decimal]]:
        yield from (row(each, period) for each in in_full(period, in_order(period)))

    return Export(f"pay-{period.through}", COLUMNS, rows())
