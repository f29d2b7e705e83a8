"""A paper slip, entered for a collector. It goes through the same guard, under that collector's keys."""

from dataclasses import replace
from functools import partial
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from accounts.access import Request, operators_only
from accounts.models import User
from ops_console.views import lists
from records.guard.answers import Refusal, Reused
from records.ledger import submissions
from records.models import Token
from records.values import keys, times
from records.values.content import Content
from records.web import actions, collect, form, own_controls, pages
from records.web.actions import Attempted

LAST_DAY = "slip_day"  # A cookie: a pile of slips is mostly from one day.


@require_safe
@operators_only
def choose(request: Request) -> HttpResponse:
    return render(request, "ops/slips.html", {"numbered": lists.people(request, who_may_collect=True)})


@actions.form_view
@operators_only
def enter(request: Request, id: int) -> HttpResponse:
    collector = get_object_or_404(User, id=id)
    if request.method == "POST":
        return _submit(request, collector)
    key = request.GET.get("token", "")
    if not keys.is_token(key):
        # As on the collector's form the key is in the address, and the day with it, so Back keeps both.
        query = {"day": request.COOKIES.get(LAST_DAY, "")} | request.GET.dict() | {"token": keys.new()}
        return pages.see_other(request, reverse("ops-slip", args=[id], query=query))
    if token := Token.objects.filter(user=collector, key=key, state=Token.State.SPENT).first():
        return collect.spent(request, token)
    typed = collect.starting_values(request, collector) | {"collected_at": request.GET.get("day", "")}
    return _show(request, collector, typed | {"token": key}, Attempted())


def _submit(request: Request, collector: User) -> HttpResponse:
    arrival = replace(actions.arrival(request), user=collector, on_behalf_by=request.user)
    day, time = actions.text(request, "collected_at"), actions.text(request, "time")
    typed = own_controls.for_chosen_type(request, request.POST)
    # Left blank it would mean now, which is when the slip is typed and not when it was written.
    no_day = {} if day else {"collected_at": _("Give the day that is on the slip.")}
    answer = submissions.submit(
        arrival,
        Content.of(typed).but(collected_at=f"{day}T{time}" if day and time else day),
        sure=request.POST.get("sure", ""),
        objections=no_day | own_controls.unseen(request),
    )
    show = partial(_show, request, collector, typed)
    match answer:
        case Reused():
            return pages.see_other(request, f"{request.path}?token={arrival.key}")
        case Refusal():
            return actions.refused(request, answer, show)
    response = collect.redirect(request, arrival, answer)
    if when := times.parse(day):
        response.set_cookie(LAST_DAY, when.date().isoformat(), path=reverse("ops-slips"), samesite="Lax")
    return response


def _show(request: Request, collector: User, typed: dict[str, Any], attempted: Attempted) -> HttpResponse:
    context = form.controls(request.user, typed, attempted.errors, new=True)
    context["more"] = [control for control in context["more"] if control["name"] != "collected_at"]
    context |= {"collector": collector, "slip": typed}
    return attempted.render(request, "ops/slip.html", context)
