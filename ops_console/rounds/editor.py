"""The list of rounds, and the page on which one is made or changed."""

from collections.abc import Mapping
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from accounts.access import Request, operators_only
from accounts.folding import fold
from ops_console import downloads
from ops_console.rounds import shown
from ops_console.setup import pages
from ops_console.views import lists
from records.catalog import lookup, search, versions
from records.guard.answers import Answer, Refusal
from records.models import Round, Source, Stop, Type
from records.rounds import editions, edits, listing, outlines, stop_lists
from records.rounds.forms import RoundForm
from records.rounds.outlines import PLACE, USUAL, Outline
from records.values import hours, times
from records.values.text import storable
from records.web import actions
from records.web.actions import Attempted

MATCHES = 20


@require_safe
@operators_only
def index(request: Request) -> HttpResponseBase:
    if "export" in request.GET:
        return downloads.download(request, listing.export())
    words = fold(request.GET.get("q", "")).split()
    everyone = sorted(listing.last_editions(), key=lambda each: (bool(each.ended), each.round.folded_name))
    found = [
        each
        for each in everyone
        if all(word in fold(f"{each.round} {each.collector.label}") for word in words)
    ]
    page = lists.numbered(request, found)
    rows = [(each, shown.days(each), shown.times(each)) for each in page]
    return render(request, "rounds/index.html", {"numbered": page, "rows": rows, "count": len(everyone)})


@actions.form_view
@operators_only
def new(request: Request) -> HttpResponse:
    original = Round.objects.filter(id=actions.number(request.GET.get("copy"))).first()

    def show(attempted: Attempted) -> HttpResponse:
        if request.method == "POST":
            outline, typed = versions.seen(request.POST), request.POST.dict()
        else:
            outline = typed = edits.stored(original) | {"name": ""} if original else _blank()
        return _render(request, attempted, outline, typed, {"original": original})

    if "search" in request.POST:
        return show(Attempted())
    return actions.handle(request, lambda: _save(request, None), show, query=_searching(request))


@actions.form_view
@operators_only
def detail(request: Request, id: int) -> HttpResponse:
    get_object_or_404(Round, id=id)

    def show(attempted: Attempted) -> HttpResponse:
        round, now = Round.objects.get(id=id), timezone.now()
        outline, before, edition = edits.stored(round), versions.seen(request.POST), editions.last(round)
        outdated = request.method == "POST" and before.get(edits.NUMBER) != outline[edits.NUMBER]
        typed = edits.caught_up(request.POST, outline) if "name" in request.POST else outline
        context = {
            "round": round,
            "retired": bool(edition.ended),
            "outdated": outdated,
            "changes": edits.news(request.POST, outline) if outdated and before else [],
            "holds_from": editions.takes_effect(round, now=now),
            "today": timezone.localdate(now),
            "loans": editions.loans(round, now=now),
            "edition": edition,
            "days": shown.days(edition),
            "hours": shown.times(edition),
        }
        return _render(request, attempted, outline, typed, context)

    def retire() -> Answer:
        return edits.retire(actions.arrival(request), id, request.POST)

    if "search" in request.POST:
        return show(Attempted())
    if "retire" in request.POST:
        return actions.handle(request, retire, show, done=_("Retired."))
    return actions.handle(request, lambda: _save(request, id), show, query=_searching(request))


@require_safe
@operators_only
def matches(request: Request) -> HttpResponse:
    """The search's part of the page, as it is typed."""
    stops = Stop.objects.filter(edition__round=actions.number(request.GET.get("round")), edition__ended=None)
    context = _matches(request.GET.dict(), list(stops.values_list("source", flat=True)))
    return render(request, "rounds/_matches.html", context)


def _blank() -> dict[str, str]:
    types = lookup.offered_types()
    only_type = types[0].code if len(types) == 1 else ""
    return {"type": only_type, "opens": "00:00", "closes": "23:59", **dict.fromkeys(hours.WEEKDAYS, "on")}


def _searching(request: Request) -> str:
    """Enter in the search box saves, so the search goes on after that, unless it has found its stops."""
    text = actions.text(request, "q")[:200]
    return urlencode({"q": text}) if text and not outlines.source_ids(request.POST, stop_lists.ADD) else ""


def _save(request: Request, id: int | None) -> Answer:
    list(messages.get_messages(request))  # One that is still waiting is about a try whose answer was lost.
    answer = edits.submit(
        actions.arrival(request),
        id,
        request.POST,
        page_of=lambda round: reverse("ops-round", args=[round.id]),
    )
    saved = Round.objects.filter(folded_name=fold(actions.text(request, "name")))
    if not isinstance(answer, Refusal) and (round := saved.first()) and (edition := editions.latest(round)):
        today = timezone.localdate()
        day = times.day(edition.since) if edition.since > today else _("today")
        messages.success(request, _("Saved. It holds from %(day)s.") % {"day": day})
    return answer


def _render(
    request: Request, attempted: Attempted, outline: Outline, typed: Outline, context: dict[str, Any]
) -> HttpResponse:
    """`outline` is what the page stands on, and `typed` what its fields hold."""
    form, ids = RoundForm(typed, outline), outlines.source_ids(outline)
    form.offer_areas()
    sources = Source.objects.in_bulk(ids)
    stops = [
        {
            "source": sources[id],
            "place": typed.get(f"{PLACE}{id}", ""),
            "usual": typed.get(f"{USUAL}{id}", ""),
            "removed": f"{stop_lists.REMOVE}{id}" in typed,
            "wrong_place": f"{PLACE}{id}" in attempted.errors,
            "wrong_usual": f"{USUAL}{id}" in attempted.errors,
        }
        for id in ids
        if id in sources
    ]
    unit = Type.objects.filter(code=storable(typed.get("type", ""))).values_list("unit", flat=True).first()
    context |= {"stops": stops, "unit": unit, "version": edits.version_of(outline)}
    context |= _matches({"q": request.GET.get("q", ""), **typed}, ids)
    template = "rounds/viewed.html" if request.user.is_viewer else "rounds/round.html"
    return pages.render(request, attempted, template, form, context)


def _matches(typed: Mapping[str, str], stops: list[int]) -> dict[str, Any]:
    """Those that are ticked stay, so that several searches can be saved at once."""
    text, ticked = typed.get("q", "").strip(), stop_lists.ticked(typed)
    found = []
    if text:
        others = search.matching(text).filter(active=True).exclude(id__in=[*stops, *(s.id for s in ticked)])
        exact = others.filter(id__in=[source.id for source in search.by_code(text)])
        found = list(dict.fromkeys([*exact, *others[: MATCHES + 1]]))
    return {"q": text, "ticked": ticked, "found": found[:MATCHES], "more": len(found) > MATCHES}
