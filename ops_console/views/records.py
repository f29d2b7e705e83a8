from uuid import UUID

from django.core.exceptions import BadRequest
from django.db.models import Q
from django.http import HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from accounts.access import Request, operators_only
from ops_console import downloads, field_columns, filters, ticks
from ops_console.views import places
from ops_console.views.lists import filtered, listing, numbered
from records.db import keyset
from records.guard.answers import Answer
from records.ledger import amendments, two_people
from records.ledger.amendments import Action
from records.models import Channel, Dispute, Record, Type
from records.models.records import LIVE
from records.outbox import deliveries
from records.reports import exports, maps
from records.values.content import Content
from records.values.fields import OWN
from records.web import actions, form, histories, own_controls, share
from records.web.actions import Attempted


@require_safe
@operators_only
def index(request: Request) -> HttpResponseBase:
    filter = filters.Records(request.GET, Record.objects.in_full())
    if "export" in request.GET:
        with_void = request.GET.get("uncounted") or request.GET.get("status") == Record.Status.VOID
        export = exports.records(filtered(filter).filter(Q() if with_void else LIVE))
        return downloads.download(request, export, filter.form, placed=True)
    if request.GET.get("map") == "all":
        return share.heavy(_list)(request, filter, map_all=True)
    return _list(request, filter, map_all=False)


def _list(request: Request, filter: filters.Records, *, map_all: bool) -> HttpResponse:
    context = listing(request, filter, ["-collected_at", "-id"])
    page, tally = context["page"], filter.tally()
    columns = field_columns.of_records(filter.one_type, page.rows)
    context |= {
        "tally": tally,
        "fields": filter,
        "columns": columns,
        "rows": [(record, field_columns.cells(record, columns)) for record in page.rows],
        "places": maps.in_use(),
    }
    if context["places"] and tally and page.rows and not page.previous:
        context |= places.of_list(request, filter.qs if map_all else tally.records)
        context["map_after"] = None if map_all else tally.after
    return render(request, "ops/records.html", context)


@require_safe
@operators_only
def detail(request: Request, id: UUID) -> HttpResponse:
    record = get_object_or_404(Record.objects.in_full(), id=id)
    disputes = Dispute.objects.filter(Q(record=record) | Q(twin=record)).in_full()
    lines = record.handover_lines.select_related("handover__type").order_by("id")
    context = {
        "record": record,
        **histories.paged(record.events.all(), request.GET),
        "refusal": two_people.refusal(request.user, record.collector_id),
        "deliveries": deliveries.of_record(record),
        "recovered": record.tokens.filter(key=record.key, channel=Channel.RECOVERED).exists(),
        "disputes": numbered(request, disputes.order_by("opened_at", "id"), keyset.PAGE),
        "handovers": numbered(request, lines, keyset.PAGE, "handovers"),
    }
    return render(request, "ops/record.html", context)


@actions.form_view
@operators_only
def correct(request: Request, id: UUID) -> HttpResponse:
    get_object_or_404(Record, id=id)
    seen, typed = actions.number(request.POST.get("version")), Content.of(request.POST)

    def act() -> Answer:
        edits = {name: typed[name] for name in request.POST if name in typed or name.startswith(OWN)}
        reason, sure = actions.text(request, "reason"), actions.text(request, "sure")
        arrival = actions.arrival(request, target=reverse("ops-record", args=[id]))
        unseen = own_controls.unseen(request)
        return amendments.act_on(
            arrival, Action.CORRECT, {id: seen}, reason=reason, edits=edits, sure=sure, objections=unseen
        )

    def show(attempted: Attempted) -> HttpResponse:
        record = Record.objects.in_full().get(id=id)
        values = request.POST.dict() or amendments.content_of(record)
        if attempted.stale:
            # A retired field that was emptied must stay on the form, to be sent empty again.
            emptied = {name: "" for name in request.POST if name.startswith(OWN)}
            values = emptied | amendments.rebased(record, seen, typed)
        context = {
            "record": record,
            "version": seen if attempted.status == 422 else record.version,
            "history": histories.since(record.events.all(), seen) if attempted.stale else [],
            "refusal": two_people.refusal(request.user, record.collector_id),
        }
        return attempted.render(
            request, "ops/correct.html", form.controls(request.user, values, attempted.errors) | context
        )

    return actions.handle(request, act, show, done=_("Corrected."))


@actions.form_view
@operators_only
def selected(request: Request) -> HttpResponse:
    """One action on the rows that were ticked, each at the version that was on screen."""
    given = request.POST or request.GET
    action, seen = _selection(given)
    to_list = "back" in given or len(seen) != 1  # A record's own page names no list to go back to.
    target = reverse("ops-records") if to_list else reverse("ops-record", args=list(seen))
    back = QueryDict(given.get("back", "")).urlencode()

    def act() -> Answer:
        edits = {name: text for name in ("type", "source") if (text := actions.text(request, name))}
        reason, sure = actions.text(request, "reason"), actions.text(request, "sure")
        arrival = actions.arrival(request, target=target)
        return amendments.act_on(arrival, action, seen, reason=reason, edits=edits, sure=sure, ticked=True)

    def show(attempted: Attempted) -> HttpResponse:
        records = Record.objects.in_full().filter(id__in=seen).order_by("-collected_at")
        refusal = two_people.refusal(request.user, *(record.collector_id for record in records))
        own = [record for record in records if refusal and record.collector == request.user]
        rows = [
            (
                record,
                action.applies_to(record) and record not in own,
                histories.since(record.events.all(), seen[record.id])
                if record.version != seen[record.id]
                else [],
            )
            for record in records
        ]
        titles = {
            "approve": _("Approve"),
            "correct": _("Correct"),
            "void": _("Void"),
            "reinstate": _("Reinstate"),
        }
        context = {
            "action": action,
            "title": titles[action],
            "rows": rows,
            "stale": any(row[2] for row in rows),
            "types": Type.objects.all(),
            "refusal": refusal,
            "sendable": [record for record in records if record not in own],
            "to_list": to_list,
            "back": back,
            "cancel": f"{target}?{back}" if back else target,
        }
        return attempted.render(request, "ops/selected.html", context)

    return actions.handle(request, act, show, done=_("Done."), query=back)


def _selection(given: QueryDict) -> tuple[Action, dict[UUID, int]]:
    try:
        return Action(given.get("action", "")), ticks.read(given)
    except ValueError:
        raise BadRequest("Not a selection.") from None
