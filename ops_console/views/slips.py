"""A paper slip, entered for a collector. It goes through the same guard, under that collector's keys."""

from dataclasses import replace

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from accounts.access import Request, operators_only
from accounts.models import User
from records.guard.answers import Implausible, Refusal
from records.ledger import submissions
from records.models import Token
from records.values import keys
from records.values.content import Content
from records.web import actions, collect, form, pages
from records.web.actions import Attempted


@require_safe
@operators_only
def choose(request: Request) -> HttpResponse:
    return render(request, "ops/slips.html", {"people": User.objects.order_by("-is_active", "username")})


@actions.form_view
@operators_only
def enter(request: Request, id: int) -> HttpResponse:
    collector = get_object_or_404(User, id=id)
    key = request.POST.get("token") or request.GET.get("token", "")
    address = reverse("ops-slip", args=[id])
    if request.method != "POST":
        # As on the collector's form, the key is in the address, so that Back keeps it.
        if not keys.is_token(key):
            return pages.see_other(
                request, reverse("ops-slip", args=[id], query=request.GET.dict() | {"token": keys.new()})
            )
        if token := Token.objects.filter(user=collector, key=key, state=Token.State.SPENT).first():
            return render(request, "records/spent.html", {"token": token, "again": address})

    def show(attempted: Attempted, question: Implausible | None = None) -> HttpResponse:
        context = {"collector": collector, "key": key, "address": address, "question": question}
        return attempted.render(
            request,
            "ops/slip.html",
            form.controls(
                request.user, request.POST or collect.starting_values(request, collector), attempted.errors
            )
            | context,
        )

    if request.method != "POST":
        return show(Attempted())
    arrival = replace(actions.arrival(request), user=collector, on_behalf_by=request.user)
    answer = submissions.submit(arrival, Content.of(request.POST), sure=request.POST.get("sure", ""))
    if isinstance(answer, Implausible):
        return show(Attempted(422), answer)
    if isinstance(answer, Refusal):
        return actions.refused(request, answer, show)
    return collect.redirect(request, arrival, answer)
