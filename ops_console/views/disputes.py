from datetime import timedelta
from uuid import UUID

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.access import Request, operators_only
from ops_console import downloads, filters, mending, options
from ops_console.views.lists import filtered, listing, numbered
from records.db import keyset
from records.guard import attempts
from records.guard.answers import Answer, Invalid
from records.ledger import decisions, lookalikes, notes, proposals, two_people
from records.models import Dispute, Record, Token
from records.reports import exports
from records.values.content import Content
from records.web import actions, comparisons, form, own_controls, pages, refill
from records.web.actions import Attempted

ORDER = ["opened_at", "id"]
# These causes are worded for a collector, and do not bind the office.
CHANGED_FIELDS = {"field-retired", "choice-retired", "required"}


@require_safe
@operators_only
def index(request: Request) -> HttpResponseBase:
    filter = filters.Disputes(request.GET, Dispute.objects.in_full())
    if "export" in request.GET:
        return downloads.download(request, exports.disputes_for_people(filtered(filter)), filter.form)
    context = listing(request, filter, ORDER) | {
        "filters": filter.kept(),
        "open": filtered(filter).filter(state=Dispute.State.OPEN).count(),
        "crowded": lookalikes.crowded_sources(),
    }
    return render(request, "ops/disputes.html", context)


@require_safe
@operators_only
def next_one(request: Request, id: UUID) -> HttpResponse:
    """The next open dispute under the same filters; after the last, any that were skipped."""
    position = keyset.position_of(get_object_or_404(Dispute, id=id), ORDER)
    queue = filtered(filters.Disputes(request.GET, Dispute.objects.open().exclude(id=id))).order_by(*ORDER)
    found = queue.filter(keyset.beyond(ORDER, position)).first() or queue.first()
    name, args = ("ops-dispute", [found.id]) if found else ("ops-disputes", [])
    return pages.see_other(request, reverse(name, args=args, query=request.GET))


@actions.form_view
@operators_only
def detail(request: Request, id: UUID) -> HttpResponse:
    dispute = proposals.of(get_object_or_404(Dispute, id=id), now=timezone.now())
    if "preview" in request.POST:
        return _show(request, id, Attempted())

    def act() -> Answer:
        if unseen := own_controls.unseen(request):
            return Invalid(unseen)
        parts = decisions.involved(dispute).items()
        return decisions.decide(
            actions.arrival(request, target=reverse("ops-next", args=[id])),
            id,
            version=actions.number(request.POST.get("version")),
            seen={record.id: actions.number(request.POST.get(f"{part}_version")) for part, record in parts},
            decision=actions.text(request, "decision"),
            reason=actions.text(request, "reason"),
            mended=mending.content(dispute, Content.of(request.POST)) if "quantity" in request.POST else None,
            sure=actions.text(request, "sure"),
        )

    link = reverse("ops-dispute", args=[id]), dispute.get_kind_display(), dispute.known_as
    done = format_html('{} <a href="{}">{} <span class="code">{}</span></a>', _("Decided."), *link)
    query = request.GET.urlencode()
    return actions.handle(
        request, act, lambda attempted: _show(request, id, attempted), done=done, query=query
    )


@refill.keeps_typing
@require_POST
@operators_only
def reopen(request: Request, id: UUID) -> HttpResponse:
    get_object_or_404(Dispute, id=id)

    def act() -> Answer:
        version, reason = actions.number(request.POST.get("version")), actions.text(request, "reason")
        arrival = actions.arrival(request, target=reverse("ops-dispute", args=[id]))
        return decisions.reopen(arrival, id, version=version, reason=reason)

    done = _("The decision is reversed.")
    return actions.handle(request, act, lambda attempted: _show(request, id, attempted), done=done)


def _show(request: Request, id: UUID, attempted: Attempted) -> HttpResponse:
    stored, now = Dispute.objects.in_full().get(id=id), timezone.now()
    unmended, edits = proposals.of(stored, now=now), mending.edits(request.POST)
    typed = mending.editable(unmended).but(**edits)
    dispute = proposals.of(stored, now=now, mended=mending.content(unmended, typed)) if edits else unmended
    involved = decisions.involved(stored)
    source = dispute.source or (dispute.record and dispute.record.source)
    week = (dispute.collected_at - timedelta(days=7), dispute.collected_at + timedelta(days=1))
    nearby = Record.objects.in_full().filter(source=source, collected_at__range=week) if source else None
    keyed = [dispute.twin, dispute.record] if dispute.twin else [dispute]
    arrived = [Token.objects.get(user=each.collector, key=each.key) for each in keyed if each]
    events = dispute.events.filter(type__startswith="dispute.").select_related("actor").order_by("id")
    history = numbered(request, events, keyset.PAGE, "history")
    context = form.controls(request.user, typed, attempted.errors) | {
        "dispute": dispute,
        "address": reverse("ops-dispute", args=[id], query=request.GET),
        "lines": comparisons.versions(dispute, request.user),
        "mended": dispute.is_entry and dispute.content != stored.content,
        "options": options.of(dispute, involved.get("earlier")),
        "involved": involved,
        "fields_changed": dispute.is_open and dispute.is_held_for(*CHANGED_FIELDS),
        "lost_in_a_restore": stored.is_held_for("lost-decision", "lost-void", "source-was"),
        "time_in_doubt": stored.is_held_for("wrong-clock"),
        "shown": mending.stamp(unmended),
        "mending": edits
        or dispute.kind in ("invalid", "reference")
        or attempted.errors.keys() & typed.keys(),
        "refusal": two_people.refusal(request.user, *two_people.parties(dispute)),
        "final": "" if dispute.is_open else decisions.why_final(dispute),
        "notes": notes.on(dispute),
        "timeline": sorted(
            (each for token in arrived for each in attempts.timeline(token)), key=lambda each: each.at
        ),
        "history": [comparisons.Step(event, comparisons.title(event), []) for event in history],
        "history_page": history,
        "source": source,
        "nearby": nearby.order_by("-collected_at")[:10] if nearby is not None else [],
    }
    return attempted.render(request, "ops/dispute.html", context)
