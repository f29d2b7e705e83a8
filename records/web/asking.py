"""What a collector says to the office: an answer to a conflict, or a request about a record."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from accounts.access import Request
from records import correcting, reconciling, reporting
from records.content import Content
from records.models import Channel, Dispute, Record
from records.outcomes import Answer
from records.web import acting, comparing, entering, form
from records.web.acting import Attempted


@acting.form_view
def dispute(request: Request, id: UUID) -> HttpResponse:
    dispute = get_object_or_404(Dispute.objects.seen_by(request.user).in_full(), id=id)

    def act() -> Answer:
        reference = acting.text(request, "reference") if "reference" in request.POST else None
        arrival = acting.arrival(request, Channel.FORM)
        return reconciling.answer(arrival, id, meant=acting.text(request, "meant"), reference=reference)

    def show(attempted: Attempted) -> HttpResponse:
        if attempted.stale:
            dispute.refresh_from_db()
        first, second = dispute.record and dispute.record.source, dispute.source
        context = {
            "dispute": dispute,
            "lines": comparing.versions(dispute, request.user),
            "can_answer": reconciling.can_answer(dispute, request.user.id),
            "nothing_new": entering.nothing_new(request, id),
            "first_counts": dispute.record and dispute.record.live,
            "other_source": first and second and first != second,
            "result": dispute.result
            if dispute.result and dispute.result.collector == dispute.collector
            else None,
        }
        return attempted.render(request, "records/dispute.html", context)

    return acting.handle(request, act, show)


@acting.form_view
def report(request: Request, id: UUID) -> HttpResponse:
    record = get_object_or_404(Record.objects.filter(collector=request.user).in_full(), id=id)

    def act() -> Answer:
        wanted = None if request.POST.get("withdraw") else Content.of(request.POST)
        arrival = acting.arrival(request, Channel.FORM)
        return reporting.report(
            arrival,
            record,
            version=acting.number(request.POST.get("version")),
            wanted=wanted,
            reason=acting.text(request, "reason"),
        )

    def show(attempted: Attempted) -> HttpResponse:
        fields = form.fields(
            request, request.POST or correcting.content_of(record).values(), attempted.errors
        )
        return attempted.render(request, "records/report.html", fields | {"record": record})

    return acting.handle(request, act, show)
