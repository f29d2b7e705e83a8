from collections.abc import Iterator
from datetime import timedelta
from functools import partial

from django.forms import BaseForm
from django.http import HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from accounts.access import Request, operators_only
from ops_console import downloads, report_filters
from ops_console.filter_parts import this_month_unless_given
from ops_console.views.lists import numbered
from records.db import keyset, transactions
from records.models import Record
from records.reports.exceptions import review
from records.reports.exceptions.findings import Finding, Reason
from records.reports.months import Month
from records.web import share

OPENS_ON = 30  # Days. This month would hide last night's on the 1st, just before last month is closed.


@require_safe
@operators_only
def index(request: Request) -> HttpResponseBase:
    form = report_filters.Exceptions(_with_days(request.GET), Record.objects.none()).form
    if "export" in request.GET:
        return downloads.download(request, review.export(_listed(request, form)), form)
    if not form.is_valid():
        return render(request, "ops/exceptions.html", {"filter": form})
    read = review.dated(form.cleaned_data["since"], form.cleaned_data["until"])
    return share.heavy_beyond(share.LIGHT, read, partial(_page, form))(request)


def _with_days(query: QueryDict) -> QueryDict:
    if not (query.get("since") or query.get("until")):
        query = query.copy()
        query["since"] = (timezone.localdate() - timedelta(days=OPENS_ON - 1)).isoformat()
    return this_month_unless_given(query)


def _listed(request: Request, form: BaseForm) -> Iterator[list[Finding]]:
    """A generator, so that an export looks in its turn."""
    chosen = form.cleaned_data
    collector, type = chosen["collector"], chosen["type"]
    with transactions.snapshot():
        found = review.find(chosen["since"], chosen["until"], now=timezone.now())
        listed = review.by_record(
            each
            for each in share.watched(request, found)
            if chosen["reason"] in ("", each.reason)
            and (not collector or each.row.collector_id == collector.id)
            and (not type or each.row.type_id == type.id)
        )
    yield from listed


def _page(form: BaseForm, request: Request) -> HttpResponse:
    listed = list(_listed(request, form))
    counts, page = review.by_collector(listed), numbered(request, listed, keyset.PAGE)
    reasons = [reason for reason in Reason if any(count.reasons[reason] for count in counts)]
    context = {
        "filter": form,
        "last_month": Month.of(timezone.localdate()).before,
        "reasons": reasons,
        "counts": [(count, [(reason, count.reasons[reason]) for reason in reasons]) for count in counts],
        "found": len(listed),
        "numbered": page,
        "rows": list(review.with_records(page)),
    }
    return render(request, "ops/exceptions.html", context)
