from typing import Any

from django import template

from records.models import Period, Record

register = template.Library()


@register.inclusion_tag("ops/_closed_periods.html")
def closed_periods(record: Record) -> dict[str, Any]:
    """The closed period that has its day, and what each closing counted for it."""
    time = record.collected_at
    return {
        "period": Period.objects.filter(starts_at__lte=time, ends_at__gt=time).first(),
        "lines": record.period_lines.select_related("period", "source", "type").order_by(
            "period__since", "id"
        ),
    }
