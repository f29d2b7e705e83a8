from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from accounts.access import Request, operators_only
from ops_console import filters
from ops_console.views.listing import listing
from records import tokens
from records.models import Dispute, Token
from records.web import comparing


@require_safe
@operators_only
def index(request: Request) -> HttpResponse:
    filter = filters.Disputes(request.GET, Dispute.objects.in_full())
    return render(request, "ops/disputes.html", listing(request, filter, ["opened_at", "id"]))


@require_safe
@operators_only
def detail(request: Request, id: UUID) -> HttpResponse:
    dispute = get_object_or_404(Dispute.objects.in_full(), id=id)
    token = Token.objects.get(user=dispute.collector, key=dispute.key)
    context = {"dispute": dispute, "lines": comparing.versions(dispute), "timeline": tokens.timeline(token)}
    return render(request, "ops/dispute.html", context)
