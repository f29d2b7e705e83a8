"""Types and sources as a collector gets them: searched on the server, or whole for the phone."""

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from accounts.access import Request
from records.catalog import revision, search
from records.models import Source, Type


@require_safe
def suggestions(request: Request) -> HttpResponse:
    typed = request.GET.get("source", "")
    context = {"sources": search.suggest(typed, collector=request.user), "typed": typed.strip()}
    return render(request, "records/_sources.html", context)


@require_safe
def types_and_sources(request: Request) -> HttpResponse:
    version = revision.current()  # Read first, so that a change meanwhile makes the phone ask again.
    types = Type.objects.filter(active=True).values("code", "name", "unit", "decimals", "low", "high")
    sources = Source.objects.filter(active=True).order_by("code").values_list("code", "name", "area")
    return JsonResponse({"version": version, "types": list(types), "sources": list(sources)})
