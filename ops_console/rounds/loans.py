from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Request, operators_only
from ops_console.rounds import shown
from ops_console.setup import pages
from records.catalog import versions
from records.guard.answers import Answer
from records.models import Round
from records.rounds import editions, edits
from records.rounds.forms import LoanForm
from records.web import actions
from records.web.actions import Attempted


@actions.form_view
@operators_only
def lend(request: Request, id: int) -> HttpResponse:
    round = get_object_or_404(Round, id=id)

    def act() -> Answer:
        return edits.lend(actions.arrival(request), id, request.POST)

    def show(attempted: Attempted) -> HttpResponse:
        round.refresh_from_db()
        now, edition = timezone.now(), editions.last(round)
        form = LoanForm(pages.typed(request, "day") or {"day": shown.asked_day(request, round)})
        lent = edits.lent(round, now=now)
        context = {
            "round": round,
            "edition": edition,
            "days": shown.days(edition),
            "hours": shown.times(edition),
            "loans": editions.loans(round, now=now),
            "version": edits.version_of(lent),
            "outdated": attempted.stale and not attempted.errors,
            "changes": edits.other_loans(versions.seen(request.POST), lent),
        }
        return pages.render(request, attempted, "rounds/lend.html", form, context)

    if "take_back" in request.POST:
        done = _("Taken back. Both phones learn of it when they next have a signal.")
    else:
        done = _("Saved. Both phones learn of it when they next have a signal.")
    return actions.handle(request, act, show, done=done)
