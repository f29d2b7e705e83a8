"""The form's channel: mint a token, show its form, and answer what is sent."""

from contextlib import suppress
from uuid import UUID

from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from accounts import access
from accounts.access import Request
from accounts.models import User
from records.guard import tokens
from records.guard.answers import (
    Conflict,
    Expired,
    First,
    Implausible,
    InFlight,
    Invalid,
    Repeat,
    Reused,
    TooMany,
)
from records.ledger import amendments, submissions
from records.models import Channel, Dispute, Event, Token
from records.phones import rounds
from records.values import fields, keys
from records.values.content import Content
from records.values.text import storable
from records.web import form, own_controls, pages, refill, stops

_ITS_OWN = {"collected_at": "", "reference": ""}  # What another collection does not share with the first.
NOTHING_NEW = "nothing_new"  # A cookie, since a repeat's redirect must be the first one's exactly.


@require_safe
def new(request: Request) -> HttpResponse:
    token = tokens.mint(user=request.user, now=timezone.now())
    return pages.see_other(request, reverse("record-form", args=[token.key], query=request.GET))


@require_safe
def blank_form(request: Request, key: str) -> HttpResponse:
    """The token is in the address, so Back, reload and a restored tab keep the same identity."""
    if not keys.is_token(key):
        raise Http404
    holders = tokens.with_keys([key])
    token = holders.get((key, request.user.id))
    if holders and not token:
        return render(request, "records/not_yours.html", status=403)
    if token and token.state == Token.State.SPENT:
        return spent(request, token)
    last_type, may_have_round = rounds.opening(request.user, timezone.localdate())
    shown = stops.plain(request) if may_have_round else None
    values = _like(request, request.user) or (shown and stops.values(shown)) or {"type": last_type}
    return form.show(request, values | {"token": key}, stops=shown)


def spent(request: Request, token: Token) -> HttpResponse:
    conflicts = Dispute.objects.conflicts_on(token.key, token.user_id)
    return render(request, "records/spent.html", {"token": token, "conflicts": conflicts})


def starting_values(request: Request, collector: User) -> dict[str, str]:
    return _like(request, collector) or {"type": rounds.opening(collector, timezone.localdate())[0]}


def _like(request: Request, collector: User) -> dict[str, str]:
    with suppress(ValidationError):
        if like := request.GET.get("like"):  # "This was another collection": the same again, as first sent.
            if held := Dispute.objects.holding().filter(collector=collector, id=like).first():
                return {storable(name): storable(text) for name, text in held.content.but(**_ITS_OWN).items()}
            if first := Event.objects.filter(record__id=like, record__collector=collector, version=1).first():
                return fields.editable(amendments.values_then(first)) | _ITS_OWN
    return {}


def submit(request: Request) -> HttpResponse:
    typed, now = own_controls.for_chosen_type(request, request.POST), timezone.now()
    key = request.POST.get("token", "")
    if not keys.is_token(key):
        typed["token"] = tokens.mint(user=request.user, now=now).key
        return form.show(
            request, typed, status=400, warning=_("Not saved: the page was damaged. Save again.")
        )
    if "ask_if_done" in request.GET:  # Not a field, which a program that sends the whole form would send too.
        return form.show(request, typed, warning=stops.whether_done(request.user, typed, now))
    arrival = tokens.Arrival(
        user=request.user,
        key=key,
        now=now,
        channel=Channel.FORM,
        device=access.device(request),
        needs_minted=not typed.get("confirmed"),
    )
    sure, unseen = request.POST.get("sure", ""), own_controls.unseen(request)
    match submissions.submit(arrival, Content.of(typed), sure=sure, objections=unseen):
        case First() | Repeat() | Conflict() as answer:
            return redirect(request, arrival, answer)
        case Implausible() as question:
            return form.show(request, typed, status=422, question=question)
        case Invalid(errors=errors):
            return form.show(request, typed, status=422, errors=errors)
        case Reused():
            return pages.see_other(request, reverse("record-form", args=[key]))
        case Expired():
            warning = _("Not saved: this page is old. If this collection is not in your list, save it again.")
            return form.show(request, typed | {"confirmed": "yes"}, status=410, warning=warning)
        case TooMany():
            warning = _("Not saved: too many of your entries are under review. Ask the office.")
            return form.show(request, typed, status=429, warning=warning)
        case InFlight():
            return refill.not_confirmed(request, status=409)
        case _:
            return refill.not_confirmed(request, status=503)


def redirect(request: Request, arrival: tokens.Arrival, answer: First | Repeat | Conflict) -> HttpResponse:
    outcome, why = answer.outcome, ""
    if isinstance(answer, Repeat) and answer.late:
        why = "late"
    elif outcome.record_id not in (None, keys.record_id(arrival.user, arrival.key)):
        why = "slip"
    # A receipt or a dispute that has something to say is not passed over for the next stop.
    if (round := request.POST.get("round")) and outcome.record_id and not (why or outcome.dispute_id):
        return pages.see_other(request, stops.after(round, outcome.record_id))
    response = pages.see_other(request, outcome.target)
    if why:
        value = f"{why}.{outcome.record_id or outcome.dispute_id}"
        response.set_cookie(
            NOTHING_NEW, value, max_age=120, path=outcome.target, httponly=True, samesite="Lax"
        )
    return response


def nothing_new(request: Request, id: UUID) -> str:
    """Why the form that led to this page recorded nothing new, if it did not."""
    return next((why for why in ("late", "slip") if request.COOKIES.get(NOTHING_NEW) == f"{why}.{id}"), "")
