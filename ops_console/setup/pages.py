"""What the set-up pages share."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponse, QueryDict

from accounts.access import Request, View, admins_only
from records.catalog.setup import SetupForm
from records.guard.answers import Answer, Refusal
from records.web import actions
from records.web.actions import Attempted


def view(function: View) -> View:
    return actions.form_view(admins_only(function))


def typed(request: Request, having: str = "token") -> QueryDict | None:
    """What to fill a form with, if it is the one that was sent."""
    return request.POST if having in request.POST else None


def render(
    request: Request, attempted: Attempted, template: str, form: SetupForm, context: dict[str, Any]
) -> HttpResponse:
    return attempted.render(
        request, template, context | {"form": form, "errors": form.show(attempted.errors)}
    )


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
