"""Types and sources as a collector gets them: searched on the server, or fetched by the phone."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.http import HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from accounts.access import Request
from accounts.models import User
from records.catalog import changes, revision, search
from records.models import Record, Source, Type
from records.web import asked, share

JUST_DONE = timedelta(hours=4)  # Shorter than from one shift to the next. suggestions.js has the same.


@dataclass(frozen=True)
class Offer:
    """What records/_sources.html shows."""

    typed: str
    sources: list[Source]
    cut: bool
    named: Source | None  # The one that the text means as it stands.


def offer(typed: str, user: User) -> Offer:
    lately = Record.objects.live().filter(collector=user, collected_at__gte=timezone.now() - JUST_DONE)
    done = set(lately.order_by("-collected_at").values_list("source", flat=True)[:200])
    found = search.suggest(typed, collector=user, most=search.SUGGESTIONS + 1 + len(done))
    named = search.named(typed) if found and typed.strip() else None
    found.sort(key=lambda source: source.id in done and source != named)
    return Offer(typed.strip(), found[: search.SUGGESTIONS], len(found) > search.SUGGESTIONS, named)


@require_safe
def suggestions(request: Request) -> HttpResponse:
    context = {"offer": offer(request.GET.get("source", ""), request.user)}
    return render(request, "records/_sources.html", context)


@require_safe
def types_and_sources(request: Request) -> HttpResponseBase:
    """With ?after=, the next piece of what has changed. Without, all of it."""
    if "after" not in request.GET:
        return share.heavy_beyond(changes.PIECE, Source.objects.all(), _whole)(request)
    return JsonResponse(_head() | vars(changes.after(request.GET["after"])))


def _head() -> dict[str, Any]:
    """Read before the sources, so that a change meanwhile makes the phone ask again."""
    version = revision.current()
    usual = ("code", "name", "unit", "decimals", "low", "high")
    types = [
        {name: getattr(type, name) for name in usual} | asked.by(type)
        for type in Type.objects.filter(active=True)
    ]
    return {"version": version, "types": types}


def _whole(request: Request) -> HttpResponseBase:
    head = _head()
    sources = Source.objects.filter(active=True).order_by("code").values_list("code", "name", "area")
    merged = defaultdict(list)
    for kept, code in Source.objects.filter(merged_into__active=True).values_list(
        "merged_into__code", "code"
    ):
        merged[kept].append(code)
    share.check(request)
    return JsonResponse(head | {"sources": list(sources), "merged": list(merged.items())})
