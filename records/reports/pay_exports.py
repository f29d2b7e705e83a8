"""A period's payment list. It is made only of what the closing stored, so it is the same every time."""

from collections.abc import Iterator
from decimal import Decimal

from records.models import Payment, Period
from records.sheets.writer import Export

AMOUNTS = ("earned", "adjustments", "brought_forward", "to_pay")
COLUMNS = ["source", "name", "account", *AMOUNTS, "payment", "currency"]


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


def in_order(period: Period) -> list[Payment]:
    """Sorted here, since the databases order text differently."""
    return sorted(period.payments.select_related("source"), key=lambda payment: payment.source.code)


def payments(period: Period) -> Export:
    def rows() -> Iterator[list[str | Decimal]]:
        yield from (row(each, period) for each in in_order(period))

    return Export(f"pay-{period.through}", COLUMNS, rows())
