"""The shared half of the set-up pages, whose writes assign a value or rest on a constraint."""

from collections.abc import Callable

from django.contrib import messages
from django.http import HttpResponse
from django.utils import timezone

from accounts.access import Request, View, admins_only
from records.guard.answers import Invalid
from records.history.events import Act
from records.web import actions, pages
from records.web.actions import Attempted


def view(function: View) -> View:
    return actions.form_view(admins_only(function))


def handle(
    request: Request, apply: Callable[[Act], HttpResponse], show: Callable[[Attempted], HttpResponse]
) -> HttpResponse:
    if request.method != "POST":
        return show(Attempted())
    try:
        return apply(Act(request.user, timezone.now()))
    except Invalid as invalid:
        return show(Attempted(422, invalid.errors))


def done(request: Request, target: str, message: str) -> HttpResponse:
    messages.success(request, message)
    return pages.see_other(request, target)
