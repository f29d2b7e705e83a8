"""Closed periods: their payment lists, adjustments and statements."""

import io
from uuid import UUID

from django.db.models import Count, Sum
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from accounts.access import Request, operators_only
from accounts.folding import fold
from ops_console import downloads
from ops_console.pay import open_period
from ops_console.views.lists import numbered
from records.db import keyset
from records.models import Payment, Period, Type
from records.pay import currency, lines, losses, rates
from records.reports import pay_exports, pay_statements
from records.sheets import writer
from records.values.text import storable
from records.web import share

IN_A_PRINT_JOB = 1000  # Statements. A browser labours over more.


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
        payments, types = pay_exports.in_order(period), Type.objects.in_bulk()
        own = (
            period.lines.filter(cause="")
            .values_list("type")
            .annotate(Count("id"), Sum("quantity"), Sum("amount"))
        )
        shown = {
            "sums": sorted(
                (pay_statements.Sum(types[id], *sums) for id, *sums in own), key=lambda each: -each.amount
            ),
            "differences": losses.differences(period, payments),
            "lost_currency": currency.of_lost_list(period),
            "numbered": numbered(request, _found(request, payments)),
        }
        return render(request, "pay/period.html", context | shown)

    return share.heavy_beyond(share.LIGHT, period.payments.all(), page)(request)


@share.heavy
def _for_a_bank(request: Request, period: Period) -> HttpResponseBase:
    """As `export_pay` writes it. The console's other CSV files dress numbers up for Excel: ="0712"."""
    export = pay_exports.payments(period)
    file = io.BytesIO("".join(writer.csv_for_programs(export)).encode())
    return downloads.attachment(request, file, f"{export.name}.csv", downloads.CONTENT_TYPES["csv"])


def _found(request: Request, payments: list[Payment]) -> list[Payment]:
    if not (words := fold(request.GET.get("q", "")).split()):
        return payments
    named = ((each, fold(f"{each.source.code} {each.name} {each.source.area}")) for each in payments)
    return [each for each, text in named if all(word in text for word in words)]


@require_safe
@operators_only
def adjustments(request: Request, id: UUID) -> HttpResponse:
    period = get_object_or_404(Period, id=id)
    if not lines.written().contains(period):
        return redirect("ops-period", period.id)
    page = keyset.page(period.lines.exclude(cause="").select_related("source"), ["id"], request.GET, size=200)
    adjusted = [(line.source, row) for line, row in pay_statements.worded(period, page.rows)]
    context = {"period": period, "currency": period.currency, "page": page, "adjusted": adjusted}
    return render(request, "pay/adjustments.html", context)


@require_safe
@operators_only
def statements(request: Request, id: UUID) -> HttpResponseBase:
    """Of one ?source=, of those that ?q= finds, or of all."""
    period = get_object_or_404(Period, id=id)
    if not lines.written().contains(period):
        return redirect("ops-period", period.id)

    def page(request: Request, payments: list[Payment]) -> HttpResponse:
        some = numbered(request, payments, IN_A_PRINT_JOB)
        found = share.watched(request, pay_statements.of(period, some))
        context = {"period": period, "currency": period.currency, "numbered": some, "statements": list(found)}
        return render(request, "pay/statements.html", context)

    if code := request.GET.get("source"):
        return page(
            request,
            [get_object_or_404(period.payments.select_related("source"), source__code=storable(code))],
        )
    return share.heavy(lambda request: page(request, _found(request, pay_exports.in_order(period))))(request)
