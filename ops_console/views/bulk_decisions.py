"""Deciding many disputes: choose the decision, see what it would do, confirm it, and see what it did."""

from typing import Any
from uuid import UUID

from django.core.exceptions import BadRequest
from django.db.models import Count, QuerySet
from django.http import HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils import timezone

from accounts.access import Request, operators_only
from ops_console import filters, ticks
from ops_console.views.lists import filtered
from records.guard.answers import Answer
from records.ledger import bulk_decisions, bulk_previews
from records.ledger.tallies import Tally, Why
from records.models import BulkDecision, Dispute
from records.web import actions, pages, share
from records.web.actions import Attempted

Choice = BulkDecision.Choice

LIGHT = 200  # A preview of more takes its turn with the exports.


@actions.form_view
@operators_only
def choose(request: Request) -> HttpResponseBase:
    given = request.POST or request.GET
    filter, whole = _filter(given.get("back", "")), given.get("scope") == "all"
    ticked = {} if whole else ticks.read(given)
    found = (
        filtered(filter).filter(state=Dispute.State.OPEN) if whole else Dispute.objects.filter(id__in=ticked)
    )
    query = filter.kept().removeprefix("?")

    def preview(request: Request) -> HttpResponse:
        bulk = bulk_decisions.preview(
            found,
            Choice(given["choice"]),
            ticked=ticked,
            query=query,
            actor=request.user,
            now=timezone.now(),
            check=lambda: share.check(request),
        )
        return pages.see_other(request, reverse("ops-bulk", args=[bulk.id]))

    if request.method == "POST":
        if given.get("choice") not in Choice.values:
            raise BadRequest("Not a decision.")
        return share.heavy_beyond(LIGHT, found, preview)(request)
    counts = dict(
        found.filter(state=Dispute.State.OPEN).order_by().values_list("kind").annotate(n=Count("*"))
    )
    fitting = {
        choice: sum(count for kind, count in counts.items() if bulk_previews.fits(choice, kind))
        for choice in Choice
    }
    context = {
        "filter": filter.form,
        "whole": whole,
        "ticked": ticked,
        "back": query,
        "filters": filter.kept(),
        "total": sum(counts.values()),
        "kinds": [(kind.label, counts[kind]) for kind in Dispute.Kind if kind in counts],
        "choices": [(choice, count) for choice, count in fitting.items() if count],
    }
    return render(request, "ops/bulk_choose.html", context)


@actions.form_view
@operators_only
def detail(request: Request, id: UUID) -> HttpResponse:
    """The preview; once it is confirmed, the progress and the result."""
    stored = BulkDecision.objects.defer("items").select_related("job", "made_by")
    get_object_or_404(stored, id=id)

    def act() -> Answer:
        return bulk_decisions.confirm(actions.arrival(request), id, reason=actions.text(request, "reason"))

    def show(attempted: Attempted) -> HttpResponse:
        bulk = stored.get(id=id)
        foreseen, filter = Tally.load(bulk.foreseen), _filter(bulk.query)
        tally = Tally.load(bulk.achieved) if bulk.job else foreseen
        since = filtered(filter).filter(state=Dispute.State.OPEN, opened_at__gt=bulk.made_at)
        context = {
            "bulk": bulk,
            "filter": filter.form,
            "filters": filter.kept(),
            "foreseen": foreseen,
            "tally": tally,
            "effects": tally.by_type(),
            "examples": _named(tally.examples),
            "left": _left_out(foreseen),
            "left_since": _left_out(tally) if bulk.job else [],
            "arrived": 0 if bulk.ticked else since.count(),
        }
        return attempted.render(request, "ops/bulk.html", context)

    return actions.handle(request, act, show)


def _filter(query: str) -> filters.Disputes:
    return filters.Disputes(QueryDict(query), Dispute.objects.all())


def _named(ids: list[str]) -> QuerySet[Dispute]:
    return Dispute.objects.in_full().filter(id__in=ids).order_by(*bulk_previews.ORDER)


def _left_out(tally: Tally) -> list[dict[str, Any]]:
    return [
        {"why": Why(why).label, "count": count, "examples": _named(tally.left_examples[why])}
        for why, count in tally.left.items()
    ]
