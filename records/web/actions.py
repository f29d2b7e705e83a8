"""The shared half of every form that acts through the guard, other than the record form."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from accounts import access
from accounts.access import Request, View
from records.guard.answers import Answer, Implausible, InFlight, Invalid, Refusal, Reused, Stale, TooMany
from records.guard.tokens import Arrival
from records.models import Channel
from records.values import keys
from records.values.text import tidy
from records.web import pages, refill


@dataclass(frozen=True)
class Attempted:
    """How the last try went, for a page that is shown again."""

    status: int = 200
    errors: dict[str, str] = field(default_factory=dict)
    question: Implausible | None = None  # The page's form includes records/_question.html.

    @property
    def stale(self) -> bool:
        return self.status == 412

    def render(self, request: Request, template: str, context: dict[str, Any]) -> HttpResponse:
        shared = {
            "errors": self.errors,
            "stale": self.stale,
            "question": self.question,
            "typed": request.POST,
        }
        return render(request, template, shared | context, status=self.status)


def form_view(view: View) -> View:
    return refill.keeps_typing(require_http_methods(["GET", "HEAD", "POST"])(view))


def arrival(request: Request, channel: Channel = Channel.CONSOLE, *, target: str = "") -> Arrival:
    """Afterwards the person is sent to `target`, or back to this page."""
    key = request.POST.get("token", "")
    if not keys.is_token(key):
        raise BadRequest("The form has no token.")
    return Arrival(
        user=request.user,
        key=key,
        now=timezone.now(),
        channel=channel,
        device=access.device(request),
        target=target or request.path,
    )


def text(request: Request, name: str) -> str:
    return tidy(request.POST.get(name, ""))


def number(text: str | None) -> int:
    """A version. One that cannot be read matches none."""
    return int(text) if text and text.isdecimal() and len(text) < 10 else 0


def handle(
    request: Request,
    act: Callable[[], Answer],
    show: Callable[[Attempted], HttpResponse],
    *,
    done: str = "",
    query: str = "",
) -> HttpResponse:
    """Show the form; or act, and go on to the outcome or show the form again."""
    if request.method != "POST":
        return show(Attempted())
    if isinstance(answer := act(), Refusal):
        return refused(request, answer, show)
    if done:
        messages.success(request, done)
    return pages.see_other(request, answer.outcome.target + (f"?{query}" if query else ""))


def refused(request: Request, refusal: Refusal, show: Callable[[Attempted], HttpResponse]) -> HttpResponse:
    match refusal:
        case Implausible():
            return show(Attempted(422, question=refusal))
        case Invalid(errors=errors):
            return show(Attempted(422, errors))
        case Stale():
            return show(Attempted(412))
        case Reused():
            return show(
                Attempted(412, {"": _("This form was already sent with other values. Check it again.")})
            )
        case TooMany():
            return show(
                Attempted(
                    422, {"": _("Not saved: too many of your entries are under review. Ask the office.")}
                )
            )
        case InFlight():
            return refill.not_confirmed(request, status=409)
        case _:
            return refill.not_confirmed(request, status=503)
