"""The open period: its preview, and closing it."""

import calendar
from datetime import date, timedelta
from itertools import islice
from typing import Any

from django import forms
from django.core.exceptions import BadRequest
from django.core.paginator import Page, Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy

from accounts.access import Request, operators_only
from ops_console.views import lists
from records.guard.answers import Answer, Invalid
from records.jobs import jobs
from records.models import Dispute, Period, Record, Source, Type
from records.pay import closings, currency, drafts, dues, losses
from records.reports import pay_statements
from records.values import times
from records.web import actions, share
from records.web.actions import Attempted

NAMED = 10  # Of each sort of doubt.
ADJUSTMENTS_SHOWN = 100


def _day(label: Any, **options: Any) -> forms.DateField:
    widget = forms.DateInput({"type": "date", "autocomplete": "off"}, format="%Y-%m-%d")
    return forms.DateField(label=label, input_formats=["%Y-%m-%d"], widget=widget, **options)


class Days(forms.Form):
    """Only the first period chooses its first day."""

    since = _day(gettext_lazy("From"), required=False)
    through = _day(gettext_lazy("Through"))

    def __init__(self, query: Any, last: Period | None) -> None:
        super().__init__(query or usual_days(last), auto_id="%s")
        self.first = not last


def usual_first_day(last: Period | None) -> date:
    if last:
        return last.through + timedelta(days=1)
    return (timezone.localdate().replace(day=1) - timedelta(days=1)).replace(day=1)


def usual_days(last: Period | None) -> dict[str, str]:
    """To the end of the month in which it begins, or as much of that as there is. Lost days come first."""
    lost = losses.not_closed_again().order_by("since", "closed_at").first()
    if lost:
        return {"through": str(lost.through)} | ({} if last else {"since": str(lost.since)})
    today, since = timezone.localdate(), usual_first_day(last)
    month_end = since.replace(day=calendar.monthrange(since.year, since.month)[1])
    return {"through": str(min(month_end, today))} | ({} if last else {"since": str(since)})


@actions.form_view
@operators_only
def preview(request: Request) -> HttpResponseBase:
    last = Period.objects.last()
    days = Days(request.GET if "through" in request.GET else None, last)
    if not days.is_valid():
        if request.method == "POST":
            raise BadRequest("The days are not understood.")
        return Attempted(422).render(request, "pay/open.html", {"days": days, "last": last})
    through, since = days.cleaned_data["through"], days.cleaned_data["since"]

    def act() -> Answer:
        arrival = actions.arrival(request)
        arrival = actions.arrival(request, target=reverse("ops-period", args=[jobs.id_for(arrival)]))
        typed = {name: actions.text(request, name) for name in ("version", "reason")}
        return closings.close(arrival, through=through, since=since, **typed)

    def show(attempted: Attempted) -> HttpResponse:
        context: dict[str, Any] = {"days": days, "last": last}
        if closed := closings.closed_through(through, since):
            if request.method != "POST":
                return redirect("ops-period", closed.id)
            return attempted.render(request, "pay/open.html", context | {"closed": closed})
        number = request.GET.get("page", "1") if request.method != "POST" else "1"
        try:
            shown = _whole(request, through, since) if number == "1" else _later_page(number, through, since)
        except Invalid as refusal:
            shown = {"refusal": refusal}
        return attempted.render(request, "pay/open.html", context | shown)

    def answer(request: Request) -> HttpResponse:
        return actions.handle(request, act, show)

    begins = last.ends_at if last else times.start_of(max(since or through, date(1900, 1, 1)))
    return share.heavy_beyond(share.LIGHT, Record.objects.filter(collected_at__gte=begins), answer)(request)


def _later_page(number: str, through: date, since: date | None) -> dict[str, Any]:
    """It has only its part of the list, so that the whole period is not priced again."""
    period, page = drafts.page(through, since, number=number, size=lists.LINES)
    return _listed(period, page)


def _listed(period: Period, page: Page) -> dict[str, Any]:
    payments = list(dues.payments(period, page))
    return {"period": period, "currency": period.currency, "numbered": page, "payments": payments}


def _whole(request: Request, through: date, since: date | None) -> dict[str, Any]:
    draft = drafts.of(through, since, now=timezone.now(), take=lambda own: share.check(request))
    period, doubts = draft.period, draft.doubts
    adjusted = pay_statements.worded(period, list(islice(draft.adjustments, ADJUSTMENTS_SHOWN)))
    sources = Source.objects.in_bulk({line.source_id for line, _row in adjusted})
    disputes = Dispute.objects.in_full().filter(id__in=doubts.disputes[:NAMED])
    return _listed(period, Paginator(draft.dues, lists.LINES).page(1)) | {
        "draft": draft,
        # The days are in the address, so that a form sent after another closing still means these.
        "address": reverse("ops-close", query={"since": period.since, "through": period.through}),
        "obstacle": closings.obstacle(draft, now=timezone.now()),
        "unpriced": Record.objects.in_full().filter(id__in=list(islice(draft.unpriced, NAMED))),
        "disputes": disputes.order_by("opened_at"),
        "phones": doubts.phones,
        "no_account": list(dues.payments(period, doubts.no_account[:NAMED])),
        "differences": losses.differences(period, draft.dues),
        "lost_currency": currency.of_lost_list(period),
        "sums": pay_statements.sums(draft.totals, Type.objects.in_bulk()),
        "balances": dues.balances(draft.dues),
        "imported": drafts.imported(draft),
        "adjusted": [(sources[line.source_id], row) for line, row in adjusted],
    }
