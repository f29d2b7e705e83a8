"""Closed periods: their payment lists, adjustments and statements."""

import io
from collections.abc import Callable
from functools import wraps
from uuid import UUID

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.http import require_safe

from accounts.access import Request, operators_only
from ops_console import downloads
from ops_console.pay import open_period
from ops_console.templatetags.proof import printed_statements
from ops_console.views.lists import numbered
from records.db import keyset
from records.models import Period
from records.pay import currency, dues, labels, lines, losses, rates
from records.reports import pay_exports, pay_statements, print_jobs
from records.reports.pay_exports import Listed
from records.sheets import writer
from records.values.batches import batched
from records.values.text import storable
from records.web import share


@require_safe
@operators_only
def index(request: Request) -> HttpResponse:
    last = Period.objects.last()
    context = {
        "last": last,
        "days": open_period.Days(None, last),
        "numbered": numbered(request, Period.objects.select_related("closed_by").order_by("-since"), 24),
        "lost": losses.not_closed_again().order_by("since", "closed_at"),
        "rates": rates.in_force(timezone.localdate()),
        "currency": currency.current(),
    }
    return render(request, "pay/index.html", context)


@require_safe
@operators_only
def detail(request: Request, id: UUID) -> HttpResponseBase:
    if losses.lost().filter(id=id).exists():  # As from a tab that was open during the restore.
        return redirect("ops-pay")
    period = get_object_or_404(Period.objects.select_related("closed_by"), id=id)
    context = {"period": period, "currency": period.currency, "loss": losses.of(period)}
    if not lines.written().contains(period):
        return render(request, "pay/period.html", context | {"writing": True})
    if request.GET.get("export") == "csv":
        return _for_a_bank(request, period)
    if "export" in request.GET:
        return downloads.download(request, pay_exports.payments(period))

    def page(request: Request) -> HttpResponse:
        some = numbered(request, pay_exports.in_order(period, request.GET.get("q", "")))
        shown = {
            "sums": pay_statements.frozen_sums(period.lines.all(), labels.types(period)),
            "balances": dues.frozen_balances(period),
            "differences": losses.differences(period),
            "lost_currency": currency.of_lost_list(period),
            "numbered": some,
            "payments": list(pay_exports.in_full(period, some)),
        }
        return render(request, "pay/period.html", context | shown)

    return share.heavy_beyond(share.LIGHT, period.payments.all(), page)(request)


@share.heavy
def _for_a_bank(request: Request, period: Period) -> HttpResponseBase:
    """As `export_pay` writes it. The console's other CSV files dress numbers up for Excel: ="0712"."""
    export = pay_exports.payments(period)
    file = io.BytesIO("".join(writer.csv_for_programs(export)).encode())
    return downloads.attachment(request, file, f"{export.name}.csv", downloads.CONTENT_TYPES["csv"])


def _once_written(view: Callable[[Request, Period], HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Until a period's lines are written, its own page says so."""

    @wraps(view)
    def checked(request: Request, id: UUID) -> HttpResponseBase:
        period = get_object_or_404(Period, id=id)
        return view(request, period) if lines.written().contains(period) else redirect("ops-period", id)

    return checked


@require_safe
@operators_only
@_once_written
def adjustments(request: Request, period: Period) -> HttpResponse:
    page = keyset.page(period.lines.exclude(cause="").select_related("source"), ["id"], request.GET, size=200)
    adjusted = [(line.source, row) for line, row in pay_statements.worded(period, page.rows)]
    context = {"period": period, "currency": period.currency, "page": page, "adjusted": adjusted}
    return render(request, "pay/adjustments.html", context)


@require_safe
@operators_only
@_once_written
def statements(request: Request, period: Period) -> HttpResponseBase:
    """Of one ?source=, of those that ?q= finds, or of all."""

    def page(request: Request, listed: list[Listed]) -> HttpResponse:
        jobs = numbered(request, print_jobs.of(period, listed), 1)
        context = {"period": period, "numbered": jobs, "sources": len(listed)}
        if not listed:
            return render(request, "pay/statements.html", context)
        [job] = jobs
        # Each block of a template copies all that is in it, so these megabytes are put in afterwards.
        frame = render_to_string("pay/statements.html", context | {"job": job}, request)
        before, after = frame.split("<!-- statements -->")
        response = HttpResponse(before)
        for some in batched(job.statements(period), pay_statements.SOURCES_AT_A_TIME):
            share.check(request)
            response.write(printed_statements(period, some))
        response.write(after)
        return response

    if code := request.GET.get("source"):
        one = get_object_or_404(period.payments, source__code=storable(code))
        return page(request, [Listed(code, one.source_id)])
    search = request.GET.get("q", "")
    return share.heavy(lambda request: page(request, pay_exports.in_order(period, search)))(request)
