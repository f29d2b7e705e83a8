"""Each round's progress on a day, and who was missed."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from accounts.access import Request, operators_only
from ops_console import downloads
from ops_console.today.forms import DayForm
from ops_console.views.lists import numbered
from records.models import Record, Round, Stop
from records.reports import missed
from records.rounds import coverage, schedule, states
from records.rounds.schedule import RoundDay
from records.rounds.states import State, Visit
from records.web import share

LIGHT = 1500  # Stops. Each costs about three records' time.
ROUNDS, STOPS, RUNS = 100, 200, 50  # On one page.
LOOKS = {
    State.DONE: "accepted",
    State.NOTHING: "void",
    State.HELD: "held",
    State.MISSED: "failed",
    State.DUE: "waiting",
}


@dataclass(frozen=True)
class Line:
    when: RoundDay
    visit: Visit
    strays: list[Record]
    silence: missed.Silence | None

    @property
    def look(self) -> str:
        """A stop is shown as a fault only if nothing speaks for it."""
        in_doubt = self.visit.state == State.MISSED and (self.strays or self.silence)
        return "unconfirmed" if in_doubt else LOOKS[self.visit.state]


@require_safe
@operators_only
def index(request: Request) -> HttpResponseBase:
    form = DayForm({"day": timezone.localdate().isoformat()} | request.GET.dict())
    if not form.is_valid():
        if "export" in request.GET:
            return downloads.refusal(form)
        return render(request, "today/day.html", {"form": form})
    day, round = form.cleaned_data["day"], form.cleaned_data["round"]
    if "export" in request.GET:
        return downloads.download(request, missed.export(day, now=timezone.now()))
    days = schedule.on(day, round=round)
    stops = Stop.objects.filter(edition__in=[when.edition for when in days])
    show = partial(_show, form=form, day=day, round=round, days=days)
    return share.heavy_beyond(LIGHT, stops, show)(request)


def _show(
    request: Request, form: DayForm, day: date, round: Round | None, days: list[RoundDay]
) -> HttpResponse:
    """With a round, all of its stops are listed. Without, every round's missed ones."""
    now = timezone.now()
    rounds = states.of(days, now=now)
    share.check(request)
    silences = missed.silences([each.when for each in rounds if each.left], now=now)
    listed = [
        (each.when, visit) for each in rounds for visit in each.visits if round or visit.state == State.MISSED
    ]
    stops = numbered(request, listed, STOPS)
    strays = coverage.strays(days, {visit.source.id for _, visit in stops if not visit.accounted_for})

    def line(when: RoundDay, visit: Visit) -> Line:
        its = [
            each for each in strays[when.edition.type_id, visit.source.id] if when.is_near(each.collected_at)
        ]
        return Line(when, visit, its, silences.get(when.round.id))

    is_today = day == timezone.localdate(now)
    context = {
        "form": form,
        "day": day,
        "is_today": is_today,
        "last_night": is_today and [when for when in schedule.current(now, round=round) if when.day < day],
        "before": (day - timedelta(days=1)).isoformat(),
        "after": (day + timedelta(days=1)).isoformat(),
        "now": now,
        "round": round,
        "rounds": numbered(
            request, [(each, silences.get(each.when.round.id)) for each in rounds], ROUNDS, "rounds"
        ),
        "counts": {state.value: sum(each.counts[state] for each in rounds) for state in State},
        "stops": stops,
        "lines": [line(when, visit) for when, visit in stops],
        "runs": numbered(request, missed.runs(day, rounds, now=now), RUNS, "runs"),
    }
    return render(request, "today/day.html", context)
