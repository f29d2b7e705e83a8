from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from accounts.access import Request, operators_only
from records import times, totals
from records.models import Dispute, Record


@require_safe
@operators_only
def overview(request: Request) -> HttpResponse:
    today = timezone.localdate()
    records = Record.objects.filter(
        collected_at__gte=times.start_of(today), collected_at__lt=times.end_of(today)
    )
    context = {"totals": totals.by_type(records), "open": Dispute.objects.open().count()}
    return render(request, "ops/overview.html", context)
