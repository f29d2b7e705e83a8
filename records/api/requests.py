"""Reading an API request: who sent it, under which key, with what body."""

import json
import re
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import BadRequest
from django.db import Error
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone, translation
from django.views.decorators.csrf import csrf_exempt

from accounts import access, rate, viewers
from accounts.access import Request, View
from records.api import bearers
from records.api.problems import Problem
from records.db import transactions
from records.guard.tokens import Arrival
from records.ledger.amendments import OneOf
from records.models import Channel
from records.values import keys

_QUOTED = r'"((?:[^"\\]|\\["\\])*)"'  # A key as the draft standard has it. Stripe's is bare.
_TAG = r'(?:W/)?(?:"[^"]*"|[0-9]+)'


def endpoint(**handlers: Callable[..., HttpResponse]) -> View:
    """A view with a handler for each method. Only an API key signs in here, so there is no CSRF to fear."""

    def view(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if not (handler := handlers.get("GET" if request.method == "HEAD" else str(request.method))):
            response = Problem("method-not-allowed").response()
            response["Allow"] = ", ".join(handlers)
            return response
        try:
            if not (user := bearers.user_of(request, now=timezone.now())):
                raise Problem("unauthorized")
            request.user = user
            if wait := rate.seconds_to_wait(user):
                return Problem("rate-limit").response(wait)
            if user.is_viewer and not viewers.may_ask(request):
                raise Problem("forbidden")
            with translation.override(settings.LANGUAGE_CODE):
                return handler(request, **arguments)
        except Problem as problem:
            return problem.response()
        except Http404:
            return Problem("not-found").response()
        except BadRequest as error:
            return Problem("malformed", detail=str(error)).response()
        except Error as error:
            if not transactions.unsettled(error):
                raise
            return Problem("unconfirmed").response()

    vars(view)["by_api_key"] = True  # So the middleware does not judge it by a browser's sign-in.
    return csrf_exempt(login_not_required(view))


def require_operator(request: Request) -> None:
    """A viewer gets this far only to read."""
    if not request.user.sees_everything:
        raise Problem("forbidden")


def arrival(request: Request, target: str = "/") -> Arrival:
    key = request.headers.get("Idempotency-Key", "").strip()
    if quoted := re.fullmatch(_QUOTED, key):
        key = re.sub(r"\\(.)", r"\1", quoted[1])
    if not keys.is_valid(key):
        raise Problem("missing-key")
    return Arrival(
        user=request.user,
        key=key,
        now=timezone.now(),
        channel=Channel.API,
        device=access.device(request),
        target=target,
    )


def versions(request: Request) -> OneOf:
    """If-Match. A weak tag counts, since compression weakens ours, and so does a bare number."""
    header = request.headers.get("If-Match", "").strip()
    if header == "*":
        return OneOf(None)
    if not re.fullmatch(rf"[ \t,]*{_TAG}(?:[ \t]*,[ \t,]*{_TAG})*[ \t,]*", header):
        raise Problem("version-required")
    tags = (tag.removeprefix("W/").strip('"') for tag in re.findall(_TAG, header))
    return OneOf(frozenset(int(tag) for tag in tags if re.fullmatch("[0-9]{1,10}", tag)))


class _Number(str):
    """A JSON number, as written: a float would not be exact."""


def body(request: Request) -> dict[str, Any]:
    if request.content_type not in ("application/json", "application/merge-patch+json"):
        raise Problem("unsupported-type")
    try:
        body = json.loads(request.body, parse_float=_Number, parse_int=_Number, object_pairs_hook=_unrepeated)
        json.dumps(body)  # Now, while nesting too deep to write back is still only malformed.
    except (ValueError, RecursionError) as error:
        raise Problem("malformed", detail=f"Not JSON: {error}") from None
    if not isinstance(body, dict):
        raise Problem("malformed", detail="The body must be a JSON object.")
    return body


def _unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a name is given twice")
    return found
