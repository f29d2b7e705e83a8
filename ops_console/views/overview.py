from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from accounts.access import Request, operators_only
from ops_console import attention, chart, checklist, filters
from ops_console.today.day import LIGHT
from ops_console.views.lists import listing
from records.models import Event, Stop
from records.reports import months, outstanding, pay_outlook
from records.reports.months import Month
from records.rounds import schedule, states
from records.web import comparisons

EARLIEST = date(1900, 2, 1)


@require_safe
@operators_only
def overview(request: Request) -> HttpResponse:
    now = timezone.now()
    today = timezone.localdate(now)
    month, pay = _month(request.GET.get("month", ""), today), pay_outlook.of(now)
    context = {
        "now": now,
        "today": today,
        "checklist": checklist.steps() if request.user.is_admin else [],
        "attention": attention.items(now, pay),
        "totals": months.on(today),
        "month": month,
        "is_this_month": month == Month.of(today),
        "comparisons": [chart.comparison(month, trend) for trend in months.trends(month, now=now)],
        "debts": outstanding.debts(),
        "pay": pay,
        "rounds": _rounds(today, now),
    }
    return render(request, "ops/overview.html", context)


def _month(asked: str, today: date) -> Month:
    """This one, unless an earlier one is asked for."""
    with suppress(ValueError):
        return Month.of(max(EARLIEST, min(date.fromisoformat(f"{asked}-01"), today)))
    return Month.of(today)


def _rounds(today: date, now: datetime) -> dict[str, object]:
    """The unfinished ones come first. More stops than a light page can read are left to Today."""
    if not (days := schedule.on(today)):
        return {}
    if Stop.objects.filter(edition__in=[when.edition for when in days]).count() > LIGHT:
        return {"count": len(days)}
    progress = sorted(states.of(days, now=now), key=lambda each: not each.left)
    return {
        "count": len(days),
        "progress": progress,
        "done": sum(each.accounted_for for each in progress),
        "stops": sum(len(each.visits) for each in progress),
    }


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
