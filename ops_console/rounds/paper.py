"""A round on paper, for the day that a phone dies. It is typed in afterwards as a sheet."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from accounts.access import Request, operators_only
from ops_console.rounds import shown
from records.models import Round
from records.rounds import editions, schedule
from records.values import times


@require_safe
@operators_only
def sheet(request: Request, id: int) -> HttpResponse:
    round = get_object_or_404(Round, id=id)
    day, today = shown.asked_day(request, round), timezone.localdate()
    when = next(iter(schedule.on(day, round=round)), None)
    edition = when.edition if when else editions.last(round)
    calls = schedule.calls([edition])[edition.id]
    context = {
        "round": round,
        "edition": edition,
        "when": when,
        "day": day,
        "weekday_and_day": times.day(day, "yMMMEd"),
        "hours": shown.times(edition),
        "calls": [call for call in calls if call.is_expected(day, today=today)],
        "fields": [field for field in edition.type.fields if not field.retired],
    }
    return render(request, "rounds/paper.html", context)
