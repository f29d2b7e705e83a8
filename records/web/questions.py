"""What a collector says to the office: an answer to a conflict, or a request about a record."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from accounts.access import Request
from records.guard.answers import Answer
from records.ledger import amendments, change_requests, decisions
from records.models import Channel, Dispute, Record
from records.values.content import Content
from records.web import actions, collect, comparisons, form
from records.web.actions import Attempted


@actions.form_view
def dispute(request: Request, id: UUID) -> HttpResponse:
    dispute = get_object_or_404(Dispute.objects.seen_by(request.user).in_full(), id=id)

    def act() -> Answer:
        reference = actions.text(request, "reference") if "reference" in request.POST else None
        arrival = actions.arrival(request, Channel.FORM)
        return decisions.answer(arrival, id, meant=actions.text(request, "meant"), reference=reference)

    def show(attempted: Attempted) -> HttpResponse:
        if attempted.stale:
            dispute.refresh_from_db()
        first, second = dispute.record and dispute.record.source, dispute.source
        context = {
            "dispute": dispute,
            "lines": comparisons.versions(dispute, request.user),
            "can_answer": decisions.can_answer(dispute, request.user.id),
            "nothing_new": collect.nothing_new(request, id),
            "first_counts": dispute.record and dispute.record.live,
            "other_source": first and second and first != second,
            "result": dispute.result
            if dispute.result and dispute.result.collector == dispute.collector
            else None,
        }
        return attempted.render(request, "records/dispute.html", context)

    return actions.handle(request, act, show)


@actions.form_view
def report(request: Request, id: UUID) -> HttpResponse:
    record = get_object_or_404(Record.objects.filter(collector=request.user).in_full(), id=id)

    def act() -> Answer:
        wanted = None if request.POST.get("withdraw") else Content.of(request.POST)
        arrival = actions.arrival(request, Channel.FORM)
        return change_requests.report(
            arrival,
            record,
            version=actions.number(request.POST.get("version")),
            wanted=wanted,
            reason=actions.text(request, "reason"),
        )

    def show(attempted: Attempted) -> HttpResponse:
        fields = form.controls(request.user, request.POST or amendments.content_of(record), attempted.errors)
        return attempted.render(request, "records/report.html", fields | {"record": record})

    return actions.handle(request, act, show)
