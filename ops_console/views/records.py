from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from accounts.access import Request, operators_only
from ops_console import filters
from ops_console.views.listing import listing
from records.models import Record


@require_safe
@operators_only
def index(request: Request) -> HttpResponse:
    filter = filters.Records(request.GET, Record.objects.in_full())
    return render(request, "ops/records.html", listing(request, filter, ["-collected_at", "-id"]))


@require_safe
@operators_only
def detail(request: Request, id: UUID) -> HttpResponse:
    return render(request, "ops/record.html", {"record": get_object_or_404(Record.objects.in_full(), id=id)})
