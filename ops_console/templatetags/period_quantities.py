from django import template

from records.models import Payment, Period
from records.reports import pay_statements

register = template.Library()


@register.filter
def with_quantities(
    payments: list[Payment], period: Period
) -> list[tuple[Payment, list[pay_statements.Sum]]]:
    """A period with no rates has no amounts to list, so each source gets what was collected from it."""
    sources = [each.source_id for each in payments]
    found = {} if period.currency_code else pay_statements.collected(period, sources)
    return [(each, found.get(each.source_id, [])) for each in payments]
