"""What a collector says to the office: an answer to a conflict, a note, or a request about a record."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone

from accounts.access import Request
from records.guard.answers import Answer, Invalid
from records.ledger import amendments, change_requests, decisions, notes, proposals
from records.models import Channel, Dispute, Record
from records.values.content import Content
from records.web import actions, collect, comparisons, form, own_controls, pages, receipts
from records.web.actions import Attempted


@actions.form_view
def dispute(request: Request, id: UUID) -> HttpResponse:
    asked_at = timezone.now()
    visible = Dispute.objects.seen_by(request.user).in_full()
    as_found = get_object_or_404(visible, id=id)

    def act() -> Answer:
        arrival = actions.arrival(request, Channel.FORM)
        if "message" in request.POST:
            return notes.add(arrival, id, text=actions.text(request, "message"))
        if "take_back" in request.POST:
            return change_requests.take_back(arrival, id, version=actions.number(request.POST["take_back"]))
        return decisions.answer(
            arrival,
            id,
            meant=actions.text(request, "meant"),
            reference=actions.text(request, "reference") if "reference" in request.POST else None,
            sure=actions.text(request, "sure"),
        )

    def show(attempted: Attempted) -> HttpResponse:
        dispute = visible.get(id=id) if attempted.stale else as_found
        if dispute.kind == Dispute.Kind.REPORTED:
            dispute = proposals.of(dispute, now=timezone.now())
        first, second = dispute.record and dispute.record.source, dispute.source
        context = {
            "dispute": dispute,
            "lines": comparisons.versions(dispute, request.user),
            "can_answer": decisions.can_answer(dispute, request.user.id),
            "can_note": notes.can_add(dispute, request.user.id),
            "slip": receipts.held_slip(dispute, asked_at),
            "notes": notes.on(dispute),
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
    """With ?mend=<a request's id>, what is sent replaces that request."""
    record = get_object_or_404(Record.objects.filter(collector=request.user).in_full(), id=id)
    requests = record.disputes.filter(kind=Dispute.Kind.REPORTED)
    mending = next((each for each in requests if str(each.id) == request.GET.get("mend")), None)
    if mending and not mending.is_open and request.method != "POST":
        return pages.see_other(request, mending.get_absolute_url())

    def act() -> Answer:
        if not request.POST.get("withdraw") and (unseen := own_controls.unseen(request)):
            return Invalid(unseen)
        return change_requests.report(
            actions.arrival(request, Channel.FORM),
            record,
            version=actions.number(request.POST.get("version")),
            wanted=None if request.POST.get("withdraw") else Content.of(request.POST),
            reason=actions.text(request, "reason"),
            sure=actions.text(request, "sure"),
            replaces=(mending.id, actions.number(request.POST.get("request_version"))) if mending else None,
        )

    def show(attempted: Attempted) -> HttpResponse:
        content, typed = amendments.content_of(record), request.POST.dict()
        if mending and not typed:
            typed = {"reason": mending.cause}
            if mending.submitted:
                content = proposals.of(mending, now=timezone.now()).content
        context = {
            "record": record,
            "typed": typed,
            "mending": mending and requests.get(id=mending.id),
            "request_open": change_requests.open_about(record),
        }
        fields = form.controls(request.user, request.POST or content, attempted.errors)
        return attempted.render(request, "records/report.html", fields | context)

    return actions.handle(request, act, show)
