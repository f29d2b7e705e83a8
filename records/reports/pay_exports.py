"""A period's payment list. It is made only of what the closing stored, so it is the same every time."""

from collections.abc import Iterable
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


def in_order(period: Period) -> Iterable[Payment]:
    """Sorted here, since the databases order text differently."""
    payments = period.payments.select_related("source").only(
        *AMOUNTS, "name", "account", "period", "source__code"
    )
    return sorted(payments, key=lambda payment: payment.source.code)


def payments(period: Period) -> Export:
    return Export(f"pay-{period.through}", COLUMNS, (row(each, period) for each in in_order(period)))
