from django import template
from django.urls import reverse

from records.models import Payment, Period

register = template.Library()


@register.filter
def statement_address(payment: Payment, period: Period) -> str:
    """The frozen one, or the live one while the period is open."""
    if period.closed_at:
        return reverse("ops-period-print", args=[period.id], query={"source": payment.source.code})
    return reverse(
        "ops-statement", args=[payment.source_id], query={"since": period.since, "until": period.through}
    )
