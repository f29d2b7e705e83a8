"""What the set-up pages share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase, QueryDict

from accounts.access import Request, View, admins_only
from records.catalog import versions
from records.catalog.setup import SetupForm
from records.guard.answers import Answer, Refusal
from records.web import actions
from records.web.actions import Attempted


def view(function: View) -> View:
    @wraps(function)
    def afresh(request: Request, **kwargs: Any) -> HttpResponseBase:
        if request.method == "POST":
            # Reading drops them. A "Saved" that is still waiting is about a try whose answer was lost.
            list(messages.get_messages(request))
        return function(request, **kwargs)

    return actions.form_view(admins_only(afresh))


def typed(request: Request, having: str = "token") -> QueryDict | None:
    """What to fill a form with, if it is the one that was sent."""
    return request.POST if having in request.POST else None


def render_plain(
    request: Request, attempted: Attempted, template: str, context: dict[str, Any]
) -> HttpResponse:
    """The messages that `view` dropped could still be read in this request."""
    dropped: dict[str, Any] = {"messages": []} if request.method == "POST" else {}
    return attempted.render(request, template, context | dropped)


def render(
    request: Request, attempted: Attempted, template: str, form: SetupForm, context: dict[str, Any]
) -> HttpResponse:
    shown = {"form": form, "errors": form.show(attempted.errors)}
    return render_plain(request, attempted, template, context | shown)


def render_edit(
    request: Request, attempted: Attempted, template: str, form: SetupForm, context: dict[str, Any]
) -> HttpResponse:
    """For a form that changes something. Shown again, it has the new version and says what is new."""
    changes = versions.changes(form, request.POST)
    outdated = bool(changes) or (attempted.stale and not attempted.errors)
    if outdated and form.is_bound:
        versions.catch_up(form, request.POST)
    context = context | {"version": versions.of(form), "outdated": outdated, "changes": changes}
    return render(request, attempted, template, form, context)


def make_secret(
    request: Request, act: Callable[[str], Answer], show: Callable[..., HttpResponse]
) -> HttpResponse:
    """Like `actions.handle`, but success is the page with the secret: a redirect would have to store it."""
    if request.method != "POST":
        return show(Attempted())
    secret = actions.text(request, "secret")
    if isinstance(answer := act(secret), Refusal):
        return actions.refused(request, answer, show)
    return show(Attempted(), made=secret)
