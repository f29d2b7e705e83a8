"""A record's receipt."""

from datetime import datetime
from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from accounts.access import Request
from records.db import keyset
from records.ledger import change_requests, standings
from records.models import Dispute, Record
from records.phones import exchange
from records.reports import recent
from records.templatetags.display import details
from records.values import quantities, times
from records.web import collect, comparisons, histories


@require_safe
def receipt(request: Request, id: UUID) -> HttpResponse:
    asked_at = timezone.now()
    record, eventful = recent.record_in_full(id)
    if not (record and (request.user.sees_everything or record.collector_id == request.user.id)):
        raise Http404
    context: dict[str, object] = {"record": record, "nothing_new": collect.nothing_new(request, id)}
    # A photo has its event, unless a restore carried it over and the worker has yet to write that.
    context["may_have_photo"] = eventful or record.photo_taken
    if eventful:
        changes = record.events.exclude(type="record.approved")
        context |= {
            **histories.paged(changes, request.GET, with_first=False),
            "held": Paginator(_held_and_asked(record), keyset.PAGE).get_page(request.GET.get("page")),
            "request_open": change_requests.open_about(record),
            "twins": _own_twins(record),
        }
    return render(request, "records/receipt.html", context | {"slip": _slip(record, asked_at)})


def _slip(record: Record, asked_at: datetime) -> dict[str, object]:
    """The Facts of static/js/phone/slip_text.js."""
    return {
        "state": standings.of(record).state,
        "summary": exchange.summary(record),
        "collector": str(record.collector),
        "details": [(label, text) for label, text in details(record) if label != _("Note")],
        "as_of": times.milliseconds(asked_at),
    }


def held_slip(dispute: Dispute, asked_at: datetime) -> dict[str, object] | None:
    """The same, for an entry that has no record of its own and whose amount could be read."""
    type, quantity, source = dispute.type, dispute.quantity, dispute.source
    if not dispute.is_entry or dispute.result_id or not type or quantity is None:
        return None
    shown = comparisons.of_held(dispute)
    return {
        "state": standings.of(dispute).state,
        "summary": {
            "receipt": dispute.receipt,
            "type": type.name,
            "unit": type.unit,
            "source": source.name if source else shown["source"],
            "source_code": source.code if source else "",
            "quantity": quantities.plain(quantity),
            "collected_at": times.milliseconds(dispute.collected_at),
        },
        "collector": str(dispute.collector),
        "details": [(field.label, shown.get(field.name, "")) for field in type.fields],
        "as_of": times.milliseconds(asked_at),
    }


def _held_and_asked(record: Record) -> QuerySet[Dispute]:
    """A request stays after it is decided, since one that was declined leaves no other trace."""
    theirs = (
        record.disputes.holding().filter(collector=record.collector).in_full().order_by("opened_at", "id")
    )
    return theirs.filter(Q(state=Dispute.State.OPEN) | Q(kind=Dispute.Kind.REPORTED))


def _own_twins(record: Record) -> list[Record]:
    flags = Dispute.objects.open().filter(Q(record=record) | Q(twin=record), kind=Dispute.Kind.LOOKALIKE)
    others = {id for pair in flags.values_list("record", "twin") for id in pair} - {record.id}
    return list(Record.objects.live().filter(id__in=others, collector=record.collector)[: keyset.PAGE])
