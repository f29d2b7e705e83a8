from collections import defaultdict

from django import template
from django.db.models import Count, Sum

from records.models import Payment, Period, Type
from records.pay import lines
from records.reports import pay_statements

register = template.Library()


@register.filter
def with_quantities(
    payments: list[Payment], period: Period
) -> list[tuple[Payment, list[pay_statements.Sum]]]:
    """A period with no rates has no amounts to list, so each source gets what was collected from it."""
    by_source = defaultdict(list)
    if not period.currency_code:
        own = period.lines.filter(cause="") if period.closed_at else lines.live_between(period, period)
        theirs = own.filter(source__in=[each.source_id for each in payments]).values_list("source", "type")
        types = Type.objects.in_bulk()
        for source, type, records, quantity in theirs.annotate(Count("id"), Sum("quantity")).order_by("type"):
            by_source[source].append(pay_statements.Sum(types[type], records, quantity, 0))
    return [(each, by_source[each.source_id]) for each in payments]
