"""Closed periods and their payment lists. One that is still being written is not here yet."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from accounts.access import Request
from records.api import reads, requests
from records.history import events
from records.models import Payment, Period, Restoration
from records.pay import lines, losses
from records.reports import pay_exports


def periods(request: Request) -> HttpResponse:
    requests.require_operator(request)

    def as_data(page: list[Period]) -> list[dict[str, object]]:
        # Asked once, since each period takes several statements, and few sites were ever restored.
        restored = Restoration.objects.exists() or losses.lost().exists()
        return [
            events.period_data(each) | {"perhaps_paid": restored and bool(losses.of(each))} for each in page
        ]

    rows = lines.written().select_related("closed_by")
    return reads.page("periods", rows, ["since"], reads.parameters(request), as_data)


def payments(request: Request, id: UUID) -> HttpResponse:
    requests.require_operator(request)
    period = get_object_or_404(lines.written(), id=id)

    def as_data(page: list[Payment]) -> list[dict[str, str]]:
        return [
            dict(zip(pay_exports.COLUMNS, map(str, pay_exports.row(each, period)), strict=True))
            for each in page
        ]

    rows = period.payments.select_related("source")
    return reads.page("payments", rows, ["source_id"], reads.parameters(request), as_data)
