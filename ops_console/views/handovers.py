from dataclasses import replace
from itertools import takewhile
from typing import Any
from uuid import UUID

from django.core.exceptions import BadRequest
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from accounts.access import Request, operators_only
from accounts.models import User
from ops_console import downloads, filters
from ops_console.views.lists import LINES, filtered, listing, numbered
from records.db import keyset
from records.guard.answers import Answer
from records.guard.tokens import Arrival
from records.jobs import jobs
from records.ledger import handover_sheets, handovers, two_people
from records.ledger.handover_sheets import Sheet
from records.models import Handover, Record, Type
from records.phones import contact
from records.reports import exports, outstanding, versions
from records.rounds import schedule
from records.values import times
from records.web import actions, share
from records.web.actions import Attempted

OVERTAKING = 10  # The most handovers to show that were signed while a page was open.


@require_safe
@operators_only
def index(request: Request) -> HttpResponseBase:
    filter = filters.Handovers(request.GET, Handover.objects.select_related("collector", "type", "signed_by"))
    if "export" in request.GET:
        return downloads.download(request, exports.handovers(filtered(filter)), filter.form)
    context = listing(request, filter, ["-signed_at", "-id"]) | {
        "carrying": Type.objects.filter(handover=Type.Handover.OWED).exists(),
        "due": numbered(request, outstanding.due()),
        "filing": User.objects.filter(id__in=handovers.being_filed()),
        "phones": contact.in_doubt(now=timezone.now()),
    }
    return render(request, "ops/handovers.html", context)


@require_safe
@operators_only
def detail(request: Request, id: UUID) -> HttpResponse:
    signed = get_object_or_404(Handover.objects.select_related("collector", "type", "signed_by"), id=id)
    page = keyset.page(signed.lines.select_related("record"), ["id"], request.GET, LINES)
    context = {"handover": signed, "page": page, "lines": versions.as_signed(page.rows)}
    return render(request, "ops/handover.html", context)


@actions.form_view
@operators_only
def sign(request: Request, collector_id: int, type_id: int) -> HttpResponseBase:
    collector, type = get_object_or_404(User, id=collector_id), get_object_or_404(Type, id=type_id)
    typed_until = request.GET.get("until", "")
    if not (until := times.read(typed_until)) and typed_until:
        raise BadRequest("The time is not understood.")

    def act() -> Answer:
        typed = {name: actions.text(request, name) for name in ("version", "counted", "reason")}
        return handovers.sign(_arrival(request), collector, type, until=until, **typed)

    def show(attempted: Attempted) -> HttpResponse:
        filing = collector.id in handovers.being_filed()
        sheet = Sheet([], []) if filing else handover_sheets.sheet(collector, type, until)
        page = numbered(request, sheet.lines)
        records = Record.objects.in_full().in_bulk([line.record_id for line in page])
        now = timezone.now()
        rounds = schedule.closed_today(now, collector=collector)
        context = {
            "collector": collector,
            "type": type,
            "sheet": sheet,
            "until": until,
            "rounds": [each for each in rounds if each.edition.type == type],
            "lines": [(line, records[line.record_id]) for line in page],
            "numbered": page,
            "filing": filing,
            "refusal": two_people.refusal(request.user, collector.id),
            **_last_signed(request, collector, type),
            "phones": contact.in_doubt(now=now, until=until and min(until, now), collector=collector),
        }
        return attempted.render(request, "ops/sign.html", context)

    def answer(request: Request) -> HttpResponse:
        return actions.handle(request, act, show, done=_("Signed."))

    unsigned = handover_sheets.unsigned().filter(collector=collector)
    return share.heavy_beyond(share.LIGHT, unsigned, answer)(request)


@actions.form_view
@operators_only
def write_off(request: Request, collector_id: int, type_id: int) -> HttpResponse:
    collector, type = get_object_or_404(User, id=collector_id), get_object_or_404(Type, id=type_id)

    def act() -> Answer:
        typed = {name: actions.text(request, name) for name in ("amount", "reason")}
        seen = actions.text(request, "version")
        return handovers.write_off(_arrival(request), collector, type, seen=seen, **typed)

    def show(attempted: Attempted) -> HttpResponse:
        context = {
            "collector": collector,
            "type": type,
            "owed": handover_sheets.balance(collector, type),
            **_last_signed(request, collector, type),
            "refusal": two_people.refusal(request.user, collector.id),
        }
        return attempted.render(request, "ops/write_off.html", context)

    return actions.handle(request, act, show, done=_("Written off."))


def _last_signed(request: Request, collector: User, type: Type) -> dict[str, Any]:
    """Any that is newer than the page that was sent may be of the very amount that was typed there."""
    latest = Handover.objects.filter(collector=collector, type=type).order_by("-signed_at")[:OVERTAKING]
    signed = list(latest.select_related("signed_by", "type"))
    seen = request.POST.get("after")
    since = [] if seen is None else list(takewhile(lambda each: str(each.id) != seen, signed))
    return {"last": signed[0] if signed else None, "overtaken": since[::-1]}


def _arrival(request: Request) -> Arrival:
    arrival = actions.arrival(request)
    return replace(arrival, target=reverse("ops-handover", args=[jobs.id_for(arrival)]))
