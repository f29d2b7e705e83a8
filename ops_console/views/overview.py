from collections.abc import Mapping

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from accounts.access import Request, operators_only
from ops_console import attention, chart, checklist, filters
from ops_console.views.lists import listing
from records.models import Event, Record
from records.reports import outstanding, totals
from records.values import times
from records.web import comparisons


@require_safe
@operators_only
def overview(request: Request) -> HttpResponse:
    today = timezone.localdate()
    records = Record.objects.filter(
        collected_at__gte=times.start_of(today), collected_at__lt=times.end_of(today)
    )
    month = chart.month(today)
    context = {
        "checklist": checklist.steps() if request.user.is_admin else [],
        "attention": attention.items(timezone.now()),
        "debts": outstanding.debts(),
        "totals": totals.by_type(records),
        "month": month,
        "days": reversed(list(zip(*(series.bars for series in month), strict=True))),
    }
    return render(request, "ops/overview.html", context)


@require_safe
@operators_only
def activity(request: Request) -> HttpResponse:
    changes = Event.objects.filter(routine=False).select_related("actor")
    context = listing(request, filters.Activity(request.GET, changes), ["-id"])
    rows = [(event, comparisons.title(event), comparisons.reason(event)) for event in context["page"].rows]
    return render(request, "ops/activity.html", context | {"rows": rows})


@require_safe
@operators_only
def writes(request: Request, register: Mapping[str, object]) -> HttpResponse:
    return render(request, "ops/writes.html", {"register": register})
