"""A collector's own handovers, and their balance."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from accounts.access import Request
from records.db import keyset
from records.models import Handover
from records.reports import outstanding


@require_safe
def own(request: Request) -> HttpResponse:
    signed = Handover.objects.filter(collector=request.user).select_related("type", "signed_by")
    page = keyset.page(signed, ["-signed_at", "-id"], request.GET, size=20)
    return render(request, "records/handovers.html", {"page": page, "debts": outstanding.debts(request.user)})
