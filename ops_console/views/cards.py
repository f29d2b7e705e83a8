"""Sources' cards, to print."""

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from accounts.access import Request, operators_only
from ops_console.views.lists import numbered
from records.catalog import search
from records.models import Source
from records.values.batches import batched
from records.values.text import storable
from records.web import share

IN_A_PRINT_JOB = 1000
LIGHT = 30  # Cards that a page can draw in about a tenth of a second.


@require_safe
@operators_only
def index(request: Request) -> HttpResponseBase:
    """Of one ?source=, of those in use in an ?area=, or of all in use."""
    in_use = sources = Source.objects.filter(active=True).order_by("area", "code")
    if code := request.GET.get("source", "").strip():
        sources = Source.objects.filter(id__in=[each.id for each in search.by_code(code)]).order_by("code")
    elif area := request.GET.get("area"):
        sources = in_use.filter(area=storable(area))
    # A whole job takes seconds to draw, so of several none is drawn until it is chosen.
    several = "page" not in request.GET and sources[IN_A_PRINT_JOB:].exists()
    jobs = list(batched(sources.values("area", "code"), IN_A_PRINT_JOB)) if several else []

    def page(request: Request) -> HttpResponse:
        areas = in_use.exclude(area="").order_by("area").values_list("area", flat=True).distinct()
        context = {"areas": areas, "numbered": numbered(request, sources, IN_A_PRINT_JOB), "jobs": jobs}
        return render(request, "ops/cards.html", context)

    return page(request) if jobs else share.heavy_beyond(LIGHT, sources, page)(request)
